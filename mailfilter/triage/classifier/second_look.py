"""Labels worth a second look: those that the rest of the model strongly disputes."""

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
        lessons = list(newest.values_list("message_id", "label", "weight", "tokens", "facts"))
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
    for message_id, label, weight, packed, facts in lessons:
        tokens = unpack(packed)
        mail = Mail(documents.get(message_id) or tokens, Facts.unpack(facts))
        if (against := log_odds_against(mail, context, tokens, label, weight)) > DISPUTE:
            disputed[message_id] = (label, against)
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


def log_odds_against(mail: Mail, context: Context, taught: Sequence[str], label: str, weight: int) -> float:
    """What the filter would say of a message that it had not been taught. The context is left as it was."""
    distinct = list(dict.fromkeys(taught)) if weight else []
    context.model.counts.add(distinct, label, -weight)
    context.known.add(mail.facts, label, -1)
    log_odds = decide(mail, context).log_odds
    context.known.add(mail.facts, label)
    context.model.counts.add(distinct, label, weight)
    return log_odds if label == policy.HAM else -log_odds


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
