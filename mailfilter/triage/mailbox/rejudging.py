"""After the model or a rule has changed, recent mail that the user has not touched is judged again."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import Max, Min, Q, QuerySet

from mailfilter.models import (
    Action,
    ActionKind,
    Classifier,
    ClassifierKind,
    Door,
    Feedback,
    FeedbackKind,
    ImportStatus,
    MailImport,
    Message,
    PendingBatch,
    Place,
    Profile,
)

from ..classifier.explaining import decide_again
from ..core import jobs
from ..core.bulk import REJUDGE_JOB
from ..core.locks import lock_mail
from . import backlog
from .categorising import CATEGORISING
from .correcting import perform
from .following import Target, store_verdicts, target_of
from .standing import Standing

RECENT = 300
"""How many of the newest untouched messages are looked at. The rest are the `backlog`'s."""


def rejudge(owner_id: int) -> list[Action]:
    """Returns an action for each place that mail was moved to, which the inbox shows with Undo.

    After a large change it also begins a pass over the backlog.
    """
    classifiers = list(Classifier.objects.filter(owner_id=owner_id).order_by("pk"))
    if not any(classifier.needs_rejudging for classifier in classifiers) or _is_undoing(owner_id):
        return []
    learned = {classifier: _learned_through(classifier) for classifier in classifiers}
    # A category moves no mail to another place.
    placing = [one for one in classifiers if one.kind != ClassifierKind.CATEGORY]
    causes = {cause for one in placing for cause in _causes(one, learned[one])}
    doubted = list(Action.objects.filter(owner_id=owner_id, is_in_doubt=True).values_list("pk", flat=True))
    # An import asks again at its end. Until then its model is half taught, and only corrections are followed.
    is_importing = MailImport.objects.filter(owner_id=owner_id, status=ImportStatus.RUNNING).exists()
    spam = next(one for one in classifiers if one.kind == ClassifierKind.SPAM)
    moves = _follow(spam, doubted, causes) if causes or doubted or not is_importing else []
    # Last, so that a failure leaves the request standing, and so does a change made meanwhile.
    for classifier, through in learned.items():
        row = Classifier.objects.filter(pk=classifier.pk)
        if through:
            row.update(followed_through=through)
        unchanged = row.filter(version=classifier.version, rejudging_requests=classifier.rejudging_requests)
        unchanged.update(needs_rejudging=False, rejudging_reason=None)
    if backlog.BACKLOG.work_of(owner_id).exists():
        jobs.call(backlog.BACKLOG, owner_id)
    if CATEGORISING.work_of(owner_id).exists():
        jobs.call(CATEGORISING, owner_id)
    return moves


def _outdated() -> QuerySet[Profile]:
    owners = Classifier.objects.filter(needs_rejudging=True).values("owner_id")
    undoing = _pending_undos().values("classifier__owner_id")
    half_changed = PendingBatch.objects.values("owner_id")
    return Profile.objects.filter(pk__in=owners).exclude(pk__in=undoing).exclude(pk__in=half_changed)


def _rejudging(owner_id: int) -> jobs.Steps:
    rejudge(owner_id)
    yield


REJUDGING = jobs.Job(REJUDGE_JOB, _outdated, _rejudging, owner_field="user_id", queue="learning")


def _pending_undos() -> QuerySet[Feedback]:
    """Until they are learned, the model would move again the mail that was just put back."""
    return Feedback.objects.filter(Q(kind=FeedbackKind.UNDO) | Q(label=""), learned_at=None)


def _is_undoing(owner_id: int) -> bool:
    return _pending_undos().filter(classifier__owner_id=owner_id).exists()


def _unfollowed(classifier: Classifier) -> QuerySet[Feedback]:
    return classifier.feedback.filter(pk__gt=classifier.followed_through)


def _learned_through(classifier: Classifier) -> int:
    """The id up to which all new feedback is learned, or 0. An import's may be learned out of order."""
    ids = _unfollowed(classifier).aggregate(
        last=Max("pk", default=0), pending=Min("pk", filter=Q(learned_at=None))
    )
    return int(ids["pending"] - 1 if ids["pending"] else ids["last"])


def _causes(classifier: Classifier, through: int) -> list[int]:
    """The ids of the actions whose labels have been learned since the last time."""
    standing = _unfollowed(classifier).filter(pk__lte=through, step__is_undone=False)
    return list(standing.values_list("step__action_id", flat=True).distinct())


def _follow(classifier: Classifier, doubted: Collection[int], causes: Collection[int]) -> list[Action]:
    owner_id = classifier.owner_id
    unplaced = Message.objects.filter(owner_id=owner_id, is_placed=False, label="")
    unread = list(unplaced.filter(is_read=False).order_by("-received_at", "-pk")[: RECENT + 1])
    in_doubt = _in_doubt(unplaced, doubted) if doubted else set()
    # A message that was just labelled stays where it is, but its verdict is out of date.
    newest = _unfollowed(classifier).order_by("-pk").values_list("message_id", flat=True)[:RECENT]
    relabelled = Message.objects.filter(pk__among=[pk for pk in newest if pk], is_sent=False)
    decisions = decide_again(owner_id, list({*unread[:RECENT], *in_doubt, *relabelled}))
    is_large = backlog.is_due(classifier, doubted)
    if not (decisions or doubted or is_large):
        return []
    with transaction.atomic():
        targets = {
            message.pk: target
            for message in store_verdicts(decisions, lock_mail(owner_id))
            if (target := target_of(message, decisions[message.pk], is_in_doubt=message in in_doubt))
        }
        Action.objects.filter(pk__among=doubted).update(is_in_doubt=False)
        if is_large:
            begun = backlog.begin(classifier, causes)
            # Where older mail is to follow, these moves and its are one action.
            if len(unread) > RECENT or unplaced.filter(place=Place.UNSURE, came_read=True).exists():
                return [action] if (action := backlog.move(begun, targets)) else []
        return _move_by_place(owner_id, targets, causes, classifier.rejudging_reason)


def _in_doubt(unplaced: QuerySet[Message], doubted: Collection[int]) -> set[Message]:
    """What a pass over the backlog moved is left to the next pass, unless it has been opened."""
    is_of_backlog = Q(place="")
    moves = Action.objects.filter(pk__among=doubted)
    opened = unplaced.filter(is_read=True, came_read=False)
    return {
        *unplaced.filter(steps__action__in=moves.exclude(is_of_backlog)),
        *opened.filter(steps__action__in=moves.filter(is_of_backlog)),
    }


def _move_by_place(
    owner_id: int, targets: Mapping[int, Target], causes: Collection[int], reason: str | None
) -> list[Action]:
    moving = defaultdict(list)
    for message_id, target in targets.items():
        moving[target].append(message_id)
    moves = [action for target, ids in moving.items() if (action := _move(owner_id, ids, *target, reason))]
    for move in moves:
        move.causes.set(Action.objects.filter(pk__among=causes))
    return moves


def _move(
    owner_id: int, ids: list[int], place: str, folder_id: int | None, reason: str | None
) -> Action | None:
    action = Action(
        owner_id=owner_id, kind=ActionKind.REJUDGE, place=place, folder_id=folder_id, door=Door.WORKER
    )
    action.detail = {"reason": reason} if reason else None
    return perform(action, ids, lambda message: Standing.of(message).at(place, folder_id, is_placed=False))
