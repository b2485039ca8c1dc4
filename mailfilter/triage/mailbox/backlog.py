"""After a large change, all of a user's mail is judged again: a long job, and one action to undo."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet

from mailfilter import policy
from mailfilter.deciding import place_for
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import (
    Action,
    ActionKind,
    Backlog,
    Classifier,
    Door,
    Feedback,
    ImportStatus,
    MailImport,
    Message,
    PendingBatch,
    Place,
    Step,
)

from ..classifier.counts import classifier_of, starter_if
from ..classifier.explaining import decide_again
from ..classifier.shared.colleagues import shared_state
from ..core import jobs
from ..core.bulk import BATCH_SIZE
from ..core.locks import lock_mail
from .correcting import perform
from .following import UNTOUCHED, Target, store_verdicts, target_of
from .standing import Standing

LARGE_SHARE = 0.05
"""A change is large once this share of the labels has been given or withdrawn since the last pass."""


def is_due(classifier: Classifier, doubted: Collection[int]) -> bool:
    """`doubted` are the automatic moves of which a cause was undone."""
    if _half_taught().filter(pk=classifier.pk).exists():
        return False
    last, basis = Backlog.objects.filter(pk=classifier.owner_id).first(), _basis(classifier)
    if not (_gives_verdicts(basis) or (last and _gives_verdicts(last.basis))):
        return False
    if not last or last.basis != basis or Action.objects.filter(pk__among=doubted, place="").exists():
        return True
    labels_since = classifier.feedback.filter(pk__gt=last.feedback_through, learned_at__isnull=False).count()
    return labels_since >= max(LARGE_SHARE * sum(classifier.examples.values()), 1)


def begin(classifier: Classifier, cause_ids: Collection[int]) -> Backlog:
    """In place of any pass that is under way. The caller holds the lock on the mail."""
    backlog = Backlog(
        owner_id=classifier.owner_id,
        basis=_basis(classifier),
        feedback_through=classifier.feedback.exclude(learned_at=None).aggregate(id=Max("pk", default=0))[
            "id"
        ],
        cause_ids=sorted(cause_ids),
        **_to_judge(classifier.owner_id).aggregate(next_id=Max("pk"), total=Count("pk")),
    )
    backlog.save()
    return backlog


def move(backlog: Backlog, targets: Mapping[int, Target]) -> Action | None:
    """Add these moves, by message id, to the pass's one action. The caller holds the lock on the mail."""
    action = backlog.action or Action(owner_id=backlog.owner_id, kind=ActionKind.REJUDGE, door=Door.WORKER)
    perform(action, targets, lambda message: Standing.of(message).at(*targets[message.pk], is_placed=False))
    if action.pk and not backlog.action:
        if reason := classifier_of(backlog.owner_id).rejudging_reason:
            Action.objects.filter(pk=action.pk).update(detail={"reason": reason})
            action.refresh_from_db()
        action.causes.set(Action.objects.filter(pk__among=backlog.cause_ids))
        backlog.action = action
        backlog.save(update_fields=["action"])
    return backlog.action


def _basis(classifier: Classifier) -> dict[str, Any]:
    shared = shared_state(classifier.owner_id)
    own_labels = min(classifier.examples.get(label, 0) for label in (policy.SPAM, policy.HAM))
    taught = MailImport.objects.filter(owner_id=classifier.owner_id, labelled__gt=0)
    return {
        "is_ready": own_labels >= policy.LABELS_NEEDED,
        # It rises each time that colleagues' labels have doubled.
        "colleagues": shared.labels.bit_length() if shared else 0,
        "starter": bool(starter_if(classifier.owner.profile.uses_starter)),
        "threshold": classifier.owner.profile.spam_threshold,
        "rebuilds": classifier.rebuild_requests,
        "tokeniser": classifier.tokeniser_version,
        **taught.aggregate(last_import=Max("pk")),
    }


def _gives_verdicts(basis: dict[str, Any]) -> bool:
    return bool(basis["is_ready"] or basis["colleagues"] or basis.get("starter"))


def _half_taught() -> QuerySet[Classifier]:
    """Part of an import or a rebuild can tilt a model far towards one class."""
    busy = MailImport.objects.filter(status__in=[ImportStatus.RUNNING, ImportStatus.REMOVING])
    return Classifier.objects.filter(
        Q(needs_rebuild=True) | ~Q(tokeniser_version=TOKENISER_VERSION) | Q(owner__in=busy.values("owner_id"))
    )


def _to_judge(owner_id: int) -> QuerySet[Message]:
    """Mail that may move, and also what only needs a fresh verdict: labelled mail, and all of Unsure."""
    received = Message.objects.filter(owner_id=owner_id, is_sent=False)
    return received.filter(UNTOUCHED | ~Q(label="") | Q(place=Place.UNSURE))


def _unfinished() -> QuerySet[Backlog]:
    """A pass waits while the model is changing, as the change may begin another."""
    return (
        Backlog.objects.exclude(next_id=None)
        .exclude(pk__in=Classifier.objects.filter(needs_rejudging=True).values("owner_id"))
        .exclude(pk__in=Feedback.objects.filter(learned_at=None).values("classifier__owner_id"))
        .exclude(pk__in=PendingBatch.objects.values("owner_id"))
        .exclude(pk__in=_half_taught().values("owner_id"))
    )


def _judging(owner_id: int) -> jobs.Steps:
    while backlog := _unfinished().filter(pk=owner_id).first():
        left = _to_judge(owner_id).filter(pk__lte=backlog.next_id)
        ids = sorted(left.values_list("pk", flat=True), reverse=True)
        next_id = backlog.next_id
        for start in range(0, max(len(ids), 1), BATCH_SIZE):
            end = start + BATCH_SIZE
            following_id = ids[end] if end < len(ids) else None
            is_stored = _judge_batch(owner_id, ids[start:end], next_id, following_id)
            yield
            if not is_stored:
                break
            next_id = following_id


BACKLOG = jobs.Job("judge_backlog", _unfinished, _judging)


def _judge_batch(owner_id: int, ids: Sequence[int], next_id: int | None, following_id: int | None) -> bool:
    """Scoring needs no lock. False if the model or the pass changed meanwhile, and nothing was stored."""
    model = _model_stamp(owner_id)
    decisions = decide_again(owner_id, list(Message.objects.filter(pk__among=ids)))
    with transaction.atomic():
        change = lock_mail(owner_id)
        backlog = _unfinished().filter(pk=owner_id, next_id=next_id).first()
        if not backlog or _model_stamp(owner_id) != model:
            return False
        targets = {
            message.pk: target
            for message in _still_to_move(backlog, store_verdicts(decisions, change))
            if (target := target_of(message, decisions[message.pk]))
        }
        move(backlog, targets)
        backlog.next_id, backlog.judged = following_id, backlog.judged + len(ids)
        backlog.save()
    return True


def _model_stamp(owner_id: int) -> tuple[int, int]:
    classifier = classifier_of(owner_id)
    return classifier.version, classifier.rejudging_requests


def _still_to_move(backlog: Backlog, judged: Sequence[Message]) -> list[Message]:
    """Filing is for new mail, so only what is in the wrong list for its verdict. Undo stops the moving."""
    misplaced = [
        one for one in judged if place_for(one.verdict) != (Place.INBOX if one.folder_id else one.place)
    ]
    if not (misplaced and backlog.action):
        return misplaced
    if backlog.action.undone_at:
        return []
    steps = Step.objects.filter(message__in=misplaced).values_list("action_id", "message_id")
    moved = {message_id for action_id, message_id in steps if action_id == backlog.action_id}
    return [one for one in misplaced if one.pk not in moved]
