"""Changes made here that have yet to reach a mail account's server."""

from django.db.models import Case, F, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce

from mailfilter.models import Folder, MailAccount, Place, RemoteCopy

from .copies import copies_in


def pending_moves(account: MailAccount) -> QuerySet[RemoteCopy]:
    """While the account only watches, these are what it would have moved."""
    # Unsure mail stays in the server's Inbox.
    place = Case(When(message__place=Place.UNSURE, then=Value(Place.INBOX.value)), default="message__place")
    copies = _present(account).annotate(place=place, folder_id=Coalesce("message__folder", 0))
    moved = ~Q(place=F("agreed_place")) | ~Q(folder_id=F("agreed_folder_id"))
    # Deleting a folder here sends its mail to our Inbox, but must not empty the server's folder.
    folder_ids = Folder.objects.filter(owner_id=account.owner_id).values("pk")
    orphaned = Q(agreed_place=Place.FOLDER, place=Place.INBOX) & ~Q(agreed_folder_id__in=folder_ids)
    return copies.filter(moved & ~orphaned).select_related("message__folder", "remote_folder")


def pending_flags(account: MailAccount) -> QuerySet[RemoteCopy]:
    """Mail that the user has read, or marked unread, here."""
    return (
        _present(account)
        .exclude(agreed_read=F("message__is_read"))
        .select_related("message", "remote_folder")
    )


def left_behind(account: MailAccount) -> QuerySet[RemoteCopy]:
    """The originals of moves that were cut off after the copy."""
    return copies_in(account.pk).filter(uid__isnull=False, has_arrived=True).select_related("remote_folder")


def has_pending(account: MailAccount) -> bool:
    return any(find(account).exists() for find in (pending_moves, pending_flags, left_behind))


def _present(account: MailAccount) -> QuerySet[RemoteCopy]:
    return copies_in(account.pk).filter(uid__isnull=False, message__isnull=False, has_arrived=False)
