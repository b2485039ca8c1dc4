"""What the removal of an import means for sent mail that stays, and for the mail that it answered."""

from collections.abc import Collection

from django.db import transaction

from mailfilter.models import Action, Direction, Door, Feedback, FeedbackKind, Label, Message, Source

from ..classifier.explaining import decide_again
from ..classifier.learning import lock_and_learn
from ..classifier.reading import open_message
from ..core.locks import lock_mail
from ..mailbox import sent
from ..mailbox.answering import label_if_answered
from ..mailbox.correcting import Change, apply_changes
from ..mailbox.standing import Standing
from ..mailbox.undoing import undo


def settle_directions(owner_id: int, digests: Collection[str]) -> None:
    """Mail is sent or received as its remaining sources say. The caller holds both locks."""
    directions = sent.directions_of(owner_id, digests)
    messages = list(Message.objects.filter(owner_id=owner_id, digest__among=digests))
    unsent = [one for one in messages if one.is_sent and Direction.SENT not in directions[one.digest]]
    decisions = decide_again(owner_id, unsent)
    for message in unsent:
        sent.make_received(message, decisions[message.pk])
    newly_sent = []
    for message in messages:
        if Direction.SENT in directions[message.digest] and sent.can_become_sent(message):
            parsed = open_message(message)
            if sent.is_only_sent(directions[message.digest], parsed):
                sent.make_sent(message, parsed)
                newly_sent.append(message)
    change = lock_mail(owner_id)
    for message in (*unsent, *newly_sent):
        message.change = change
        message.save()
    sent.note_unsent(owner_id, unsent)
    sent.note_sent(owner_id, newly_sent)
    label_if_answered(owner_id, messages)


@transaction.atomic
def take_back_answers(action: Action) -> None:
    """Once the answers are gone. What another answer or another source says of a message still holds."""
    owner_id = action.owner_id
    lock_and_learn(owner_id)
    steps = dict(action.steps.filter(is_undone=False).values_list("pk", "digest"))
    undo(action, Door.IMPORT)
    lock_and_learn(owner_id)
    # It was not the user who undid these, so the same answer may label them again.
    Feedback.objects.filter(step__among=steps, kind=FeedbackKind.ANSWER).delete()
    undone = list(action.steps.filter(pk__among=steps, is_undone=True).values_list("digest", flat=True))
    bare = Message.objects.filter(owner_id=owner_id, digest__among=undone, label="")
    came_as_ham = Source.objects.filter(owner_id=owner_id, digest__among=undone, label=Label.HAM)
    changes = [
        Change(one.digest, one, Standing.of(one), Standing.of(one).labelled(Label.HAM))
        for one in bare.filter(digest__in=came_as_ham.values("digest"))
    ]
    apply_changes(owner_id, changes, Door.IMPORT, FeedbackKind.IMPORT, lock_mail(owner_id))
    label_if_answered(owner_id, list(bare))
