"""What it means when a message turns up in a server's folder: new mail, a correction, or our own move."""

from dataclasses import replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from mailfilter.imap.folders import Role
from mailfilter.mail.stamping import suggests_folder
from mailfilter.models import (
    Action,
    ActionKind,
    Door,
    Label,
    Message,
    Place,
    RemoteCopy,
    RemoteFolder,
)

from ..core.locks import lock_mail, lock_model_and_mail
from ..mailbox import correcting
from ..mailbox.receiving import receive_all
from ..mailbox.standing import Standing
from . import departures
from .copies import PUT_AWAY, FetchedMessage, copies_in, place_here, place_of, recognise_all, record_copy
from .remote_folders import is_for_discarding

_CLOCK_SLACK = timedelta(hours=1)


def takes_new_mail(remote: RemoteFolder, uid: int, delivered_at: datetime) -> bool:
    """Otherwise only a message that we have seen before is of interest."""
    if uid <= remote.renumbered_through and _is_from_before(remote, delivered_at):
        return False
    return remote.role in (Role.INBOX, Role.JUNK) or remote.folder_id is not None


@transaction.atomic
def observe(remote: RemoteFolder, fetched: FetchedMessage) -> None:
    lock_model_and_mail(remote.account.owner_id)
    [fetched] = recognise_all(remote.account.owner_id, [fetched])
    earlier = list(copies_in(remote.account_id).filter(digest=fetched.mail.digest).order_by("-pk"))
    if source := next(
        (copy for copy in earlier if copy.moving_to_id == remote.pk and not copy.has_arrived), None
    ):
        _complete_our_move(remote, fetched, source)
    elif twin := next((copy for copy in earlier if _is_same_copy(copy, earlier[0], remote, fetched)), None):
        _relink(remote, fetched, twin)
    elif earlier:
        _follow_users_move(remote, fetched, earlier)
    elif takes_new_mail(remote, fetched.uid, fetched.delivered_at):
        _take_new(remote, fetched)


def note_reading(remote: RemoteFolder, uids: set[int], unseen: set[int]) -> None:
    """Note which of these copies the user has read or unread in a mail program."""
    for is_seen, among in ((True, uids - unseen), (False, uids & unseen)):
        flipped = remote.copies.filter(uid__among=among).exclude(is_seen=is_seen)
        if message_ids := list(flipped.values_list("message_id", flat=True)):
            with transaction.atomic():
                correcting.mark_read(remote.account.owner, list(filter(None, message_ids)), is_seen)
                flipped.update(is_seen=is_seen, agreed_read=is_seen)


@transaction.atomic
def adopt_spares(account_id: int) -> None:
    """A copy whose original has since left the Inbox was the first half of a move."""
    present = copies_in(account_id).exclude(uid=None)
    spares = present.filter(message=None)
    left = copies_in(account_id).filter(uid=None, moving_to=None, remote_folder__role=Role.INBOX)
    left = left.filter(digest__in=spares.values("digest")).exclude(message=None)
    for original in left.select_related("message"):
        copies = present.filter(digest=original.digest)
        spare = copies.filter(remote_folder__role__in=[Role.ARCHIVE, Role.OTHER]).first()
        if original.message and spare and not copies.exclude(message=None).exists():
            place, folder_id = place_of(spare.remote_folder)
            _move_here(spare.remote_folder, original.message, is_ham=False)
            spare.message, spare.agreed_read = original.message, original.agreed_read
            spare.agreed_place, spare.agreed_folder_id = place, folder_id
            spare.save()
            original.delete()


def _is_same_copy(
    copy: RemoteCopy, latest: RemoteCopy, remote: RemoteFolder, fetched: FetchedMessage
) -> bool:
    """Whether it is merely here again: delivered twice, or given a new number."""
    if copy.remote_folder_id != remote.pk:
        return False
    is_renumbered = (
        fetched.uid <= remote.renumbered_through and copy.uid is None and copy.moving_to_id is None
    )
    return is_renumbered or (copy == latest and (copy.uid is not None or copy.moving_to_id is None))


def _complete_our_move(remote: RemoteFolder, fetched: FetchedMessage, source: RemoteCopy) -> None:
    copy = record_copy(remote, fetched, source.message, place_of(remote))
    RemoteCopy.objects.filter(pk=copy.pk).update(agreed_read=source.agreed_read)
    if source.uid is None:
        source.delete()
    else:
        RemoteCopy.objects.filter(pk=source.pk).update(has_arrived=True)


def _relink(remote: RemoteFolder, fetched: FetchedMessage, twin: RemoteCopy) -> None:
    if twin.uid is None:
        departures.note_return(remote, twin, fetched.uid)
    else:
        record_copy(remote, fetched, twin.message, (twin.agreed_place, twin.agreed_folder_id))


def _follow_users_move(remote: RemoteFolder, fetched: FetchedMessage, earlier: list[RemoteCopy]) -> None:
    latest, owner = next((copy for copy in earlier if copy.message_id), earlier[0]), remote.account.owner
    # Not `moving_to`: a move of ours that never arrived may have been beaten by this one.
    came_from, message = latest.remote_folder, latest.message
    if latest.uid is not None and came_from.role != Role.JUNK and place_of(remote)[0] == Place.ARCHIVE:
        # The original is still there, so this is a Gmail label or a spare copy, which we leave alone.
        record_copy(remote, fetched, None, place_of(remote))
        return
    if message is None and remote.role != Role.TRASH:
        message = receive_all(owner, [fetched.arrival_in(remote)], Door.IMAP)[0].message
    if message:
        is_rescued = came_from.role == Role.JUNK and not is_for_discarding(remote)
        _move_here(remote, message, is_ham=is_rescued)
        if fetched.is_seen != latest.is_seen:
            correcting.mark_read(owner, [message.pk], fetched.is_seen)
            message.is_read = fetched.is_seen
    copies = RemoteCopy.objects.filter(pk__in=[copy.pk for copy in earlier])
    copies.filter(uid=None).delete()
    place, folder_id = place_of(remote)
    copies.update(agreed_place=place, agreed_folder_id=folder_id, moving_to=None, has_arrived=False)
    record_copy(remote, fetched, message, place_of(remote))


def _take_new(remote: RemoteFolder, fetched: FetchedMessage) -> None:
    [receipt] = receive_all(remote.account.owner, [fetched.arrival_in(remote)], Door.IMAP)
    message, agreed = receipt.message, place_of(remote)
    if follows_our_suggestion(remote, fetched):
        if message.is_placed:
            agreed = place_here(message)
        else:
            list_as_found(message, remote)
    elif remote.folder_id or _is_from_before(remote, fetched.delivered_at):
        # A move keeps the delivery time, so old mail that turns up was put here by the user.
        _move_here(remote, message, is_ham=remote.role != Role.JUNK)
    elif message.place in PUT_AWAY or (
        remote.role == Role.JUNK and not message.label and _copies_of(message).exclude(uid=None).exists()
    ):
        # We had it already, and neither copy's place says where the other belongs.
        agreed = place_here(message)
    elif remote.role == Role.JUNK and not message.label:
        list_as_found(message, remote)
    record_copy(remote, fetched, message, agreed)


def follows_our_suggestion(remote: RemoteFolder, fetched: FetchedMessage) -> bool:
    """Then the mail server's rule may have filed it by our own word."""
    return remote.folder is not None and suggests_folder(fetched.mail.raw, remote.folder.name)


def list_as_found(message: Message, remote: RemoteFolder) -> None:
    """A filter put it in that folder. That is no label, but we leave it where it is."""
    message.place, message.folder, message.is_placed = place_of(remote)[0], remote.folder, True
    message.change = lock_mail(message.owner_id)
    message.save(update_fields=["place", "folder", "is_placed", "change"])


def _move_here(remote: RemoteFolder, message: Message, *, is_ham: bool) -> None:
    place, folder_id = place_of(remote)

    def outcome(current: Message) -> Standing:
        standing = Standing.of(current).moved(place, folder_id or None)
        return replace(standing, label=Label.HAM) if is_ham else standing

    action = Action(
        owner_id=message.owner_id,
        kind=ActionKind.MOVE,
        place=place,
        folder_id=folder_id or None,
        door=Door.IMAP,
    )
    correcting.perform(action, [message.pk], outcome)
    if place in PUT_AWAY:
        # Clearing away one account's copy must not clear away the one that the user is keeping.
        others = _copies_of(message).exclude(remote_folder__account_id=remote.account_id)
        others.update(agreed_place=place, agreed_folder_id=0)


def _copies_of(message: Message) -> QuerySet[RemoteCopy]:
    return RemoteCopy.objects.filter(message=message)


def _is_from_before(remote: RemoteFolder, delivered_at: datetime) -> bool:
    return delivered_at < remote.account.created_at - _CLOCK_SLACK
