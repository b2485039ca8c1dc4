"""Answering a message says that it is not spam. Callers hold the lock on the mail."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q

from mailfilter.models import Action, ActionKind, Feedback, FeedbackKind, Label, Message, Source
from mailfilter.models.feedback import OWN_KINDS

from .correcting import perform
from .standing import Standing


def label_answered_by(owner_id: int, sent: Sequence[Message]) -> None:
    """Label the stored mail that these answer."""
    if ids := {one.answered_id for one in sent if one.answered_id}:
        _label(owner_id, sent, list(Message.objects.filter(owner_id=owner_id, message_id__among=ids)))


def label_if_answered(owner_id: int, messages: Sequence[Message]) -> None:
    """Label those whose answer was stored before them."""
    ids = {one.message_id for one in messages if one.message_id and not one.label}
    stored = Message.objects.filter(owner_id=owner_id)
    if ids and (sent := list(stored.filter(is_sent=True, answered_id__among=ids))):
        # Anyone who saw the original can use its id again, so only the first to bear it counts.
        namesakes = stored.filter(message_id__among={one.answered_id for one in sent}).order_by("-pk")
        first = {one.message_id: one for one in namesakes}
        _label(owner_id, sent, [one for one in first.values() if one in messages])


def _label(owner_id: int, sent: Sequence[Message], candidates: Sequence[Message]) -> None:
    # A forward names the original too, but goes to someone else.
    answers = {
        (answer.answered_id, recipient["address"].casefold()): answer
        for answer in sent
        for recipient in answer.recipients or ()
    }
    answered = defaultdict(list)
    for message in _open_to_a_label(owner_id, candidates):
        keys = ((message.message_id, one.casefold()) for one in (message.from_address, message.reply_to))
        if answer := next(filter(None, map(answers.get, keys)), None):
            answered[answer.mail_import_id, answer.door].append(message.pk)
    for (import_id, door), ids in answered.items():
        perform(
            _action_for(owner_id, import_id, door),
            ids,
            lambda message: Standing.of(message).labelled(Label.HAM),
            FeedbackKind.ANSWER,
        )


def _open_to_a_label(owner_id: int, messages: Sequence[Message]) -> list[Message]:
    unlabelled = [one for one in messages if not one.label and not one.is_sent]
    digests = [one.digest for one in unlabelled]
    decided = Feedback.objects.filter(
        Q(kind__in=OWN_KINDS) | Q(kind=FeedbackKind.ANSWER, is_undone=True),
        classifier__owner_id=owner_id,
        digest__among=digests,
    )
    came_as_spam = Source.objects.filter(owner_id=owner_id, digest__among=digests, label=Label.SPAM)
    closed = {*decided.values_list("digest", flat=True), *came_as_spam.values_list("digest", flat=True)}
    return [one for one in unlabelled if one.digest not in closed]


def _action_for(owner_id: int, import_id: int | None, door: str) -> Action:
    """An import's answers are one action, which its removal undoes."""
    fields = {"owner_id": owner_id, "kind": ActionKind.ANSWER, "mail_import_id": import_id}
    begun = Action.objects.filter(**fields, undone_at=None).first() if import_id else None
    return begun or Action(**fields, label=Label.HAM, door=door)
