"""Putting mail off. It waits in Archive, so that a mail program's Inbox is rid of it too."""

from datetime import UTC, datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.models import Action, ActionKind, Door, FeedbackKind, Message, Place, Profile

from ..core import bulk, jobs
from ..core.errors import Refused
from ..core.locks import lock_mail
from . import correcting
from .conversations import is_followed_after
from .standing import Standing

LONGEST = timedelta(days=5 * 365)
SNOOZED = Q(snoozed_until__isnull=False)


def check_time(until: datetime) -> None:
    if not timezone.now() < until <= timezone.now() + LONGEST:
        raise Refused(_("Choose a time in the next five years."))


def snooze(owner: User, selection: correcting.Selection, until: datetime, door: str) -> Action | None:
    check_time(until)
    detail = {"until": until.astimezone(UTC).isoformat()}
    action = Action(owner=owner, kind=ActionKind.SNOOZE, place=Place.ARCHIVE, detail=detail, door=door)
    return correcting.start(action, selection)


def unsnooze(owner: User, selection: correcting.Selection, door: str) -> Action | None:
    return correcting.restore(owner, correcting.selected(owner.pk, selection).filter(SNOOZED), door)


def woken(owner: User) -> QuerySet[Message]:
    """Back and not yet read. A list has them at their own date, which may be pages down."""
    back = Message.objects.filter(owner=owner, woke_at__isnull=False, is_read=False)
    return back.exclude(place__in=[Place.ARCHIVE, Place.TRASH, Place.SPAM]).order_by("-woke_at")


def _due() -> QuerySet[Message]:
    is_answered = is_followed_after("moved_at", is_sent=False)
    return Message.objects.filter(SNOOZED).filter(Q(snoozed_until__lte=timezone.now()) | is_answered)


def _with_due_mail() -> QuerySet[Profile]:
    return Profile.objects.filter(Exists(_due().filter(owner_id=OuterRef("pk"))))


def _waking(owner_id: int) -> jobs.Steps:
    while _wake_some(owner_id):
        yield


@transaction.atomic
def _wake_some(owner_id: int) -> bool:
    change = lock_mail(owner_id)
    due = list(_due().filter(owner_id=owner_id)[: bulk.BATCH_SIZE])
    ids = [message.pk for message in due]
    earlier = correcting.standings_before_putting_away(owner_id, ids)
    changes = [
        correcting.Change(one.digest, one, old, old.restored(one.verdict, earlier.get(one.pk)))
        for one in due
        if (old := Standing.of(one)).place == Place.ARCHIVE
    ]
    correcting.apply_changes(owner_id, changes, Door.WORKER, FeedbackKind.CORRECTION, change)
    returned = [one.message.pk for one in changes if one.message]
    Message.objects.filter(pk__among=returned).update(is_read=False, woke_at=timezone.now())
    # An import may have moved one meanwhile.
    Message.objects.filter(pk__among=ids).update(snoozed_until=None, change=change)
    return bool(due)


WAKING = jobs.Job("wake_snoozed", _with_due_mail, _waking, owner_field="user_id", queue="learning")
