"""The periodic removal of what has had its time."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from mailfilter.models import Message, Place, Profile

from ..accounts.closing import finish_deletions
from ..mailbox.deleting import delete_messages


def tidy() -> None:
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    finish_deletions()
    delete_expired()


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
