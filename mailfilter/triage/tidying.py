"""Empties Spam and Trash of what has been there longer than each user keeps it. Lessons stay."""

from datetime import timedelta

from django.utils import timezone

from mailfilter.models import Message, Place, Profile

from .deleting import delete_messages


def delete_expired() -> None:
    for profile in Profile.objects.select_related("user"):
        for place, days in ((Place.SPAM, profile.keep_spam_days), (Place.TRASH, profile.keep_trash_days)):
            if days is not None:
                moved_before = timezone.now() - timedelta(days=days)
                delete_messages(
                    profile.user,
                    Message.objects.filter(place=place, moved_at__lt=moved_before, owner=profile.user),
                )
