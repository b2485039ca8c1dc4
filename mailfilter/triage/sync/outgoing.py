"""Changes made here that have yet to reach a mail account's server, and the note of those that have."""

from collections.abc import Collection, Mapping, Sequence

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce

from mailfilter.models import Folder, MailAccount, Place, RemoteCopy, RemoteFolder

from ..core.locks import lock_mail
from .copies import copies_in, place_of


def pending_moves(account: MailAccount) -> QuerySet[RemoteCopy]:
    """While the account only watches, these are what it would have moved."""
    # Unsure mail stays in the server's Inbox.
    place = Case(When(message__place=Place.UNSURE, then=Value(Place.INBOX.value)), default="message__place")
    copies = _present(account).annotate(place=place, folder_id=Coalesce("message__folder", 0))
    moved = ~Q(place=F("agreed_place")) | ~Q(folder_id=F("agreed_folder_id"))
    if account.files_categories:
        moved |= Q(message__place=Place.INBOX) & ~Q(message__category=F("agreed_category"))
    # Deleting a folder here sends its mail to our Inbox, but must not empty the server's folder.
    folder_ids = Folder.objects.filter(owner_id=account.owner_id).values("pk")
    orphaned = Q(agreed_place=Place.FOLDER, place=Place.INBOX) & ~Q(agreed_folder_id__in=folder_ids)
    # Mail for a folder whose pair has left the server waits for the user's word.
    waiting = Q(folder_id__in=[int(folder_id) for folder_id in account.lost_pairings])
    return copies.filter(moved & ~orphaned & ~waiting).select_related("message__folder", "remote_folder")


def pending_flags(account: MailAccount) -> QuerySet[RemoteCopy]:
    """Mail that the user has read, or marked unread, here."""
    return (
        _present(account)
        .exclude(agreed_read=F("message__is_read"))
        .select_related("message", "remote_folder")
    )


def pending_stars(account: MailAccount) -> QuerySet[RemoteCopy]:
    return _present(account).exclude(is_flagged=F("message__is_starred")).select_related("remote_folder")


def left_behind(account: MailAccount) -> QuerySet[RemoteCopy]:
    """The originals of moves that were cut off after the copy."""
    return copies_in(account.pk).filter(uid__isnull=False, has_arrived=True).select_related("remote_folder")


def has_pending(account: MailAccount) -> bool:
    return any(find(account).exists() for find in (pending_moves, pending_flags, pending_stars, left_behind))


def begin_move(copies: Sequence[RemoteCopy], target: RemoteFolder) -> None:
    """Their arrival there will be taken for our own move, not the user's."""
    _rows(copies).update(moving_to=target)


@transaction.atomic
def note_arrived(copies: Sequence[RemoteCopy], target: RemoteFolder, new_uids: Mapping[int, int]) -> None:
    """The server has told their new UIDs, so they need not be fetched to be known again."""
    if not new_uids:
        return
    lock_mail(target.account.owner_id)
    place, folder_id = place_of(target)
    for copy in _rows(copies).filter(uid__among=new_uids):
        fields = {
            name: getattr(copy, name)
            for name in ("message_id", "digest", "size", "is_seen", "is_flagged", "agreed_read")
        }
        fields |= {"agreed_place": place, "agreed_folder_id": folder_id, "agreed_category": target.category}
        target.copies.get_or_create(uid=new_uids[copy.uid or 0], defaults=fields)
    _rows(copies).filter(uid__among=new_uids).update(has_arrived=True)


def withdraw_moves(copy_ids: Collection[int]) -> None:
    """Of those copies that are still in their place."""
    unmoved = RemoteCopy.objects.filter(pk__among=copy_ids, uid__isnull=False, has_arrived=False)
    unmoved.exclude(moving_to=None).update(moving_to=None)


def note_already_in(copies: Sequence[RemoteCopy], target: RemoteFolder) -> None:
    place, folder_id = place_of(target)
    _rows(copies).update(
        agreed_place=place,
        agreed_folder_id=folder_id,
        agreed_category=target.category,
        unfollowed_move="",
        awaits_user=False,
    )


def note_gone(copies: Sequence[RemoteCopy]) -> None:
    """They left their folder before we could move them. The next pull tells whether they were expunged."""
    _rows(copies).update(marked_uid=F("uid"), uid=None)


def note_originals_removed(copies: Sequence[RemoteCopy]) -> None:
    _rows(copies).delete()


def note_flags_sent(copies: Sequence[RemoteCopy], is_read: bool) -> None:
    _rows(copies).update(is_seen=is_read, agreed_read=is_read)


def note_stars_sent(copies: Sequence[RemoteCopy], is_starred: bool) -> None:
    _rows(copies).update(is_flagged=is_starred)


def _rows(copies: Sequence[RemoteCopy]) -> QuerySet[RemoteCopy]:
    return RemoteCopy.objects.filter(pk__among=[copy.pk for copy in copies])


def _present(account: MailAccount) -> QuerySet[RemoteCopy]:
    """Nothing that is done to sent mail here reaches a server."""
    return copies_in(account.pk).filter(uid__isnull=False, message__is_sent=False, has_arrived=False)
