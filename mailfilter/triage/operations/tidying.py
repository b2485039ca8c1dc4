"""The periodic removal of what has had its time."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from mailfilter.models import Action, LoggedVerdict, Message, Place, Profile, Step, Tombstone

from ..core.batches import deleting_rows
from ..core.jobs import finish, give_way
from ..mailbox import verdict_log
from ..mailbox.deleting import delete_messages
from ..mailbox.indexing import tidy_index

HISTORY_KEPT = timedelta(days=90)
"""For this long an action can be undone, and a client of `changes/` can stay away."""
ROWS_AT_ONCE = 500


def tidy() -> None:
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    delete_expired()
    prune_history()
    tidy_index()


def delete_expired() -> None:
    """Empty Spam and Trash of what has been there longer than each user keeps it. Lessons stay."""
    for profile in Profile.objects.select_related("user"):
        for place, days in ((Place.SPAM, profile.keep_spam_days), (Place.TRASH, profile.keep_trash_days)):
            if days is not None:
                moved_before = timezone.now() - timedelta(days=days)
                delete_messages(
                    profile.user,
                    Message.objects.filter(place=place, moved_at__lt=moved_before, owner=profile.user),
                )


def prune_history() -> None:
    """Labels and their lessons stay."""
    long_ago = timezone.now() - HISTORY_KEPT
    for rows in (
        Step.objects.filter(action__created_at__lt=long_ago),
        Action.objects.filter(created_at__lt=long_ago),
        LoggedVerdict.objects.filter(created_at__lt=timezone.now() - verdict_log.KEPT),
    ):
        finish(deleting_rows(rows, ROWS_AT_ONCE), give_way)
    old = Tombstone.objects.filter(created_at__lt=long_ago)
    for owner_id in set(old.values_list("owner_id", flat=True)):
        in_order = old.filter(owner_id=owner_id).order_by("change", "message_id")
        while batch := list(in_order[:ROWS_AT_ONCE]):
            give_way()
            with transaction.atomic():
                Profile.objects.filter(pk=owner_id).update(
                    last_pruned=[batch[-1].change, batch[-1].message_id]
                )
                Tombstone.objects.filter(pk__among=[one.pk for one in batch]).delete()
