"""Labels worth a second look: those that the rest of the model strongly disputes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import cast

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from mailfilter import policy
from mailfilter.bayes import SpamModel, every_token, sigmoid
from mailfilter.deciding import Context, Mail, decide
from mailfilter.models import Classifier, Feedback, FeedbackKind, Message
from mailfilter.senders import Facts

from ..core.locks import lock_mail
from .counts import classifier_of, load_model
from .reading import stored_documents, unpack
from .senders import load_known

MOST_CHECKED = 2000
"""Only the newest labels are scored, so that the work does not grow with the account."""
MOST_OFFERED = 50
DISPUTE = policy.SPAM_THRESHOLD
"""The log-odds against a label at which it is disputed: as sure as a verdict of spam has to be."""


@dataclass(frozen=True, slots=True)
class Dispute:
    message: Message
    log_odds_against: float

    @property
    def probability(self) -> float:
        return sigmoid(self.log_odds_against)


@dataclass(frozen=True, slots=True)
class SecondLook:
    disputes: Sequence[Dispute] = ()
    """The strongest first."""
    found: int = 0
    checked: int = 0
    is_ready: bool = True
    is_learning: bool = False
    """The model changed while it was read, so nothing was scored."""


def second_look(owner: User) -> SecondLook:
    for _attempt in range(3):
        classifier = classifier_of(owner.pk)
        newest = classifier.lessons.exclude(message=None).order_by("-pk")[:MOST_CHECKED]
        fields = (
            "message_id",
            "message__sender_key",
            "message__subject",
            "label",
            "weight",
            "tokens",
            "facts",
        )
        lessons = list(newest.values_list(*fields))
        documents = stored_documents([message_id for message_id, *_ in lessons])
        taught = {token for *_, tokens, _ in lessons for token in unpack(tokens)}
        known = load_known(owner.pk)
        model = load_model(classifier, taught.union(every_token(*documents.values())))
        # Lessons can be subtracted only from the counts of the same version.
        if Classifier.objects.filter(pk=classifier.pk, version=classifier.version).exists():
            break
    else:
        return SecondLook(is_learning=True)
    if not policy.is_ready(model.counts):
        return SecondLook(is_ready=False)

    disputed, context = {}, Context(cast(SpamModel, model), known)
    # Copies of one mistake would vouch for one another, so they are left out together.
    copies = defaultdict(list)
    for message_id, sender, subject, label, weight, packed, facts in lessons:
        copies[label, sender, subject or message_id].append((message_id, weight, packed, Facts.unpack(facts)))
    for (label, *_), alike in copies.items():
        _teach(context, label, alike, -1)
        for message_id, _weight, packed, facts in alike:
            log_odds = decide(Mail(documents.get(message_id) or unpack(packed), facts), context).log_odds
            if (against := log_odds if label == policy.HAM else -log_odds) > DISPUTE:
                disputed[message_id] = (label, against)
        _teach(context, label, alike, 1)
    messages = list(Message.objects.filter(owner=owner, pk__among=list(disputed)))
    kept = _kept(classifier, [message.digest for message in messages])
    disputes = [
        Dispute(message, disputed[message.pk][1])
        for message in messages
        # A label that differs from its lesson has just been changed.
        if message.label == disputed[message.pk][0] and message.digest not in kept
    ]
    disputes.sort(key=lambda dispute: (-dispute.log_odds_against, dispute.message.pk))
    return SecondLook(disputes[:MOST_OFFERED], len(disputes), len(lessons))


def _teach(context: Context, label: str, lessons: Sequence[tuple[int, int, str, Facts]], sign: int) -> None:
    for _message_id, weight, packed, facts in lessons:
        context.model.counts.add(list(dict.fromkeys(unpack(packed))) if weight else [], label, sign * weight)
        context.known.add(facts, label, sign)


@transaction.atomic
def keep_label(message: Message, label: str, door: str) -> bool:
    """Record that the user stands by `label`. False if the message no longer has it."""
    lock_mail(message.owner_id)
    if not label or not Message.objects.filter(pk=message.pk, label=label).exists():
        return False
    if not _is_kept(message):
        # It teaches nothing new, so it is born learned.
        now = timezone.now()
        classifier_of(message.owner_id).feedback.create(
            kind=FeedbackKind.CONFIRMATION,
            message=message,
            digest=message.digest,
            label=label,
            door=door,
            learned_at=now,
        )
    return True


@transaction.atomic
def undo_keeping(message: Message) -> bool:
    """Let the label be disputed again. False if it does not stand as kept."""
    lock_mail(message.owner_id)
    if not _is_kept(message):
        return False
    confirmations = classifier_of(message.owner_id).feedback.filter(
        digest=message.digest, kind=FeedbackKind.CONFIRMATION, is_undone=False
    )
    confirmations.filter(pk=confirmations.latest("pk").pk).update(is_undone=True)
    return True


def _is_kept(message: Message) -> bool:
    return bool(_kept(classifier_of(message.owner_id), [message.digest]))


def _kept(classifier: Classifier, digests: Collection[str]) -> set[str]:
    """Those whose latest standing feedback is a confirmation."""
    entries = Feedback.objects.filter(classifier=classifier, digest__among=digests, is_undone=False)
    latest = dict(entries.exclude(kind=FeedbackKind.UNDO).order_by("pk").values_list("digest", "kind"))
    return {digest for digest, kind in latest.items() if kind == FeedbackKind.CONFIRMATION}
