"""Mail that leaves a server's folder and turns up in no other. It is put away here, and teaches nothing."""

from collections.abc import Collection, Container, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from mailfilter.models import Action, ActionKind, Door, MailAccount, Message, Place, RemoteCopy, RemoteFolder
from mailfilter.models.mail_accounts import Absence

from ..core.locks import lock_mail
from ..mailbox import correcting
from ..mailbox.standing import Standing
from . import unfetched
from .copies import copies_in, place_here, place_of

SETTLED_A_ROUND = 500
LONGEST_DOUBT = timedelta(days=1)
"""For so long, missing mail may be in what cannot be fetched. A folder may stay unreadable for good."""


def note_presence(
    remote: RemoteFolder, present: Collection[int], deleted: Collection[int], gone: Collection[int]
) -> None:
    """A copy that is only marked as deleted has left, as for a move, but it may yet be restored."""
    copies = remote.copies
    for copy in copies.filter(marked_uid__among=present):
        with transaction.atomic():
            lock_mail(remote.account.owner_id)
            row = copies.filter(pk=copy.pk)
            if copies.filter(uid=copy.marked_uid).exists():
                row.delete()
            else:
                row.update(uid=copy.marked_uid, marked_uid=None)
    if deleted or gone:
        with transaction.atomic():
            leaving = copies.filter(uid__among=[*deleted, *gone])
            leaving.filter(has_arrived=True).delete()
            leaving.update(marked_uid=F("uid"), uid=None)
            expunged = copies.filter(marked_uid__among=gone)
            expunged.filter(moving_to=None).exclude(message=None).update(absence=Absence.UNEXPLAINED)
            expunged.update(marked_uid=None)


def unexplained(account: MailAccount) -> list[RemoteCopy]:
    """Copies that were expunged, but for those that may have gone to where we cannot look."""
    missing = RemoteCopy.objects.filter(
        remote_folder__in=account.remote_folders.all(), absence=Absence.UNEXPLAINED
    )
    if not missing.exists():
        return []
    is_recent = Q(since__gt=timezone.now() - LONGEST_DOUBT)
    messages, folders = unfetched.messages_of(account), unfetched.folders_of(account)
    unseen = folders.filter(is_recent).exclude(remote_folder=None), messages.filter(is_recent, size=None)
    if any(rows.exists() for rows in unseen):
        return []
    missing = missing.exclude(size__in=messages.exclude(size=None).values("size"))
    return list(missing.select_related("message", "remote_folder").order_by("pk")[:SETTLED_A_ROUND])


@transaction.atomic
def settle(account: MailAccount, missing: Sequence[RemoteCopy], archived_ids: Container[int]) -> None:
    """Archive those that the server still has, and trash the others."""
    lock_mail(account.owner_id)
    rows = RemoteCopy.objects.filter(pk__among=[copy.pk for copy in missing])
    messages = Message.objects.filter(pk__among=[copy.message_id for copy in missing if copy.message_id])
    held = RemoteCopy.objects.filter(message__in=messages, uid__isnull=False).values("message")
    unheld = {message.pk: message for message in messages.exclude(pk__in=held)}
    places: dict[int, str] = {}
    for copy in missing:
        message = unheld.get(copy.message_id or 0)
        if message and not _is_kept_here(message, copy):
            places[message.pk] = Place.ARCHIVE if copy.pk in archived_ids else Place.TRASH
    # A copy that others outlive must not later be taken for the source of a move.
    kept = copies_in(account.pk).filter(digest__among=[copy.digest for copy in missing], uid__isnull=False)
    rows.filter(digest__in=kept.values("digest")).delete()
    rows.update(absence="", unfollowed_move="", awaits_user=False)
    for place in sorted(set(places.values())):
        ids = [pk for pk in places if places[pk] == place]
        _put(account.owner_id, ids, place)
        # All its copies: one that is found again after a new UIDVALIDITY must not follow it to Trash.
        RemoteCopy.objects.filter(message__among=ids).update(agreed_place=place, agreed_folder_id=0)
        rows.filter(message__among=ids).update(absence=Absence.PUT_AWAY)


def note_return(remote: RemoteFolder, copy: RemoteCopy, uid: int) -> None:
    """Its folder may have another name. If we put its message away for being gone, that comes back too."""
    row = RemoteCopy.objects.filter(pk=copy.pk)
    row.update(remote_folder=remote, uid=uid, marked_uid=None, absence="")
    if copy.absence == Absence.PUT_AWAY and copy.message:
        place, folder_id = place_of(remote)
        if copy.message.place == copy.agreed_place:
            _put(copy.message.owner_id, [copy.message.pk], place, folder_id or None)
        row.update(agreed_place=place, agreed_folder_id=folder_id)


def _is_kept_here(message: Message, copy: RemoteCopy) -> bool:
    """The user has moved it here, and the server had yet to follow."""
    return message.is_placed and place_here(message) != (copy.agreed_place, copy.agreed_folder_id)


def _put(owner_id: int, message_ids: Sequence[int], place: str, folder_id: int | None = None) -> None:
    action = Action(owner_id=owner_id, kind=ActionKind.MOVE, place=place, folder_id=folder_id, door=Door.IMAP)
    correcting.perform(action, message_ids, lambda message: Standing.of(message).at(place, folder_id))
