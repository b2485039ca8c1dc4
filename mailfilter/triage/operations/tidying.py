"""The periodic removal of what has had its time."""

import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from mailfilter.models import (
    Action,
    Door,
    LoggedVerdict,
    Message,
    Place,
    Profile,
    SignIn,
    Source,
    Step,
    Tombstone,
)

from ..core.batches import deleting_rows
from ..core.jobs import Steps, advance, finish
from ..mailbox import verdict_log
from ..mailbox.deleting import delete_messages
from ..mailbox.indexing import tidying_index

HISTORY_KEPT = timedelta(days=90)
"""For this long an action can be undone, and a client of `changes/` can stay away."""
ROWS_AT_ONCE = 500


_unfinished: list[Steps] = []


def tidy() -> None:
    finish(_tidying())


def tidy_a_slice() -> bool:
    """True if more is left, with which this process's next call goes on."""
    steps = _unfinished.pop() if _unfinished else _tidying()
    if advance(steps):
        _unfinished.append(steps)
    return bool(_unfinished)


def _tidying() -> Steps:
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    _delete_abandoned_uploads()
    yield from _deleting_expired()
    yield from _pruning_history()
    yield from tidying_index()


def _delete_abandoned_uploads() -> None:
    """Django's temporary file for an upload has a name, so it outlives a web server that is killed."""
    for path in settings.DATA_DIR.glob("tmp*.upload*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > timedelta(days=1).total_seconds():
                path.unlink()


def _deleting_expired() -> Steps:
    """Empty Spam and Trash of what has been there longer than each user keeps it. Lessons stay."""
    for profile in Profile.objects.filter(deletion_began_at=None).select_related("user"):
        for place, days in ((Place.SPAM, profile.keep_spam_days), (Place.TRASH, profile.keep_trash_days)):
            if days is not None:
                moved_before = timezone.now() - timedelta(days=days)
                delete_messages(
                    profile.user,
                    Message.objects.filter(place=place, moved_at__lt=moved_before, owner=profile.user),
                    forget=False,
                )
        if settings.LMTP_FORWARD and settings.LMTP_KEEP_DAYS:
            delete_messages(profile.user, _expired_copies(profile.pk), forget=False)
        yield


def _expired_copies(owner_id: int) -> QuerySet[Message]:
    """Of mail that was passed on. What an import or a connected mailbox also brought is not only a copy."""
    sources = Source.objects.filter(owner_id=owner_id, digest=OuterRef("digest"))
    return Message.objects.filter(
        Exists(sources.filter(was_passed_on=True)),
        ~Exists(sources.filter(was_passed_on=False).exclude(door=Door.SPAMD)),
        owner_id=owner_id,
        received_at__lt=timezone.now() - timedelta(days=settings.LMTP_KEEP_DAYS),
    )


def _pruning_history() -> Steps:
    """Labels and their lessons stay."""
    long_ago = timezone.now() - HISTORY_KEPT
    for rows in (
        Step.objects.filter(action__created_at__lt=long_ago),
        Action.objects.filter(created_at__lt=long_ago),
        SignIn.objects.filter(created_at__lt=long_ago),
        LoggedVerdict.objects.filter(created_at__lt=timezone.now() - verdict_log.KEPT),
    ):
        yield from deleting_rows(rows, ROWS_AT_ONCE)
    old = Tombstone.objects.filter(created_at__lt=long_ago)
    for owner_id in set(old.values_list("owner_id", flat=True)):
        in_order = old.filter(owner_id=owner_id).order_by("change", "message_id")
        while batch := list(in_order[:ROWS_AT_ONCE]):
            yield
            with transaction.atomic():
                Profile.objects.filter(pk=owner_id).update(
                    last_pruned=[batch[-1].change, batch[-1].message_id]
                )
                Tombstone.objects.filter(pk__among=[one.pk for one in batch]).delete()
