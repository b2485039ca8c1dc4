"""Finds out what is known of a message that turns up on the server, and records what that means."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction

from mailfilter.imap.meaning import Meaning, Original, Sighting, Use, meaning_of
from mailfilter.models import Door, Message, RemoteCopy, RemoteFolder
from mailfilter.models.mail_accounts import Absence

from ..core.locks import lock_mail, lock_model_and_mail
from ..mailbox import correcting
from ..mailbox.receiving import receive_all
from . import departures
from .copies import PUT_AWAY, FetchedMessage, copies_in, place_here, place_of, recognise_all, record_copy

_CLOCK_SLACK = timedelta(hours=1)


def sighting(
    remote: RemoteFolder,
    uid: int,
    delivered_at: datetime,
    original: Original = Original.UNSEEN,
    source: RemoteCopy | None = None,
) -> Sighting:
    return Sighting(
        remote.use,
        original,
        source.remote_folder.use if source else None,
        came_with_folder=uid <= remote.renumbered_through,
        is_old=delivered_at < remote.account.created_at - _CLOCK_SLACK,
    )


@transaction.atomic
def observe(remote: RemoteFolder, fetched: FetchedMessage) -> None:
    lock_model_and_mail(remote.account.owner_id)
    [fetched] = recognise_all(remote.account.owner_id, [fetched])
    earlier = copies_in(remote.account_id).filter(digest=fetched.mail.digest).order_by("-pk")
    original, source = _original_among(list(earlier.select_related("remote_folder")), remote, fetched.uid)
    meaning = meaning_of(sighting(remote, fetched.uid, fetched.delivered_at, original, source))
    if meaning == Meaning.NOTHING:
        return
    if meaning != Meaning.COPIED and source and source.message_id and fetched.is_flagged != source.is_flagged:
        correcting.set_starred(remote.account.owner_id, [source.message_id], fetched.is_flagged)
    if meaning == Meaning.COPIED:
        # A spare has no message, so nothing that is done here moves it.
        earlier.filter(uid=None, message=None).delete()
        record_copy(remote, fetched, None, place_of(remote))
    elif not source:
        _take_new(remote, fetched, meaning)
    elif meaning == Meaning.OUR_MOVE:
        _complete_our_move(remote, fetched, source)
    elif meaning == Meaning.FOUND_AGAIN:
        _relink(remote, fetched, source)
    else:
        earlier.filter(uid=None).exclude(absence=Absence.RENUMBERED).delete()
        earlier.filter(pk=source.pk).delete()
        earlier.update(moving_to=None, has_arrived=False)
        _note_move(remote, fetched, source, meaning)


def note_reading(remote: RemoteFolder, uids: set[int], unseen: set[int]) -> None:
    """Note which of these copies the user has read or unread in a mail program."""
    for is_seen, among in ((True, uids - unseen), (False, uids & unseen)):
        flipped = remote.copies.filter(uid__among=among).exclude(is_seen=is_seen)
        if message_ids := list(flipped.values_list("message_id", flat=True)):
            with transaction.atomic():
                correcting.mark_read(remote.account.owner, list(filter(None, message_ids)), is_seen)
                flipped.update(is_seen=is_seen, agreed_read=is_seen)


def note_flagging(remote: RemoteFolder, uids: set[int], flagged: set[int]) -> None:
    """Likewise for stars."""
    for is_flagged, among in ((True, uids & flagged), (False, uids - flagged)):
        flipped = remote.copies.filter(uid__among=among).exclude(is_flagged=is_flagged)
        if message_ids := list(flipped.values_list("message_id", flat=True)):
            with transaction.atomic():
                correcting.set_starred(remote.account.owner_id, list(filter(None, message_ids)), is_flagged)
                flipped.update(is_flagged=is_flagged)


@transaction.atomic
def adopt_spares(account_id: int) -> None:
    """Where a message's own copy has left, a spare takes over."""
    present = copies_in(account_id).exclude(uid=None).select_related("remote_folder")
    left = copies_in(account_id).filter(uid=None, moving_to=None).exclude(absence=Absence.RENUMBERED)
    for original in left.filter(digest__in=present.filter(message=None).values("digest")).exclude(
        message=None
    ):
        spares = list(present.filter(digest=original.digest))
        if original.message and not any(spare.message_id for spare in spares):
            spare = min(spares, key=lambda spare: list(Use).index(spare.remote_folder.use))
            meaning = meaning_of(
                Sighting(spare.remote_folder.use, Original.LEFT_LATER, original.remote_folder.use)
            )
            spare.message, spare.agreed_read = original.message, original.agreed_read
            spare.agreed_place, spare.agreed_folder_id = place_here(original.message)
            spare.agreed_category = original.message.category
            spare.unfollowed_move = meaning if meaning == Meaning.MOVED else ""
            spare.save()
        original.delete()


def list_as_found(message: Message, remote: RemoteFolder, place: str = "") -> None:
    """That is no label, but the message is left where it is."""
    message.place, message.folder, message.is_placed = place or place_of(remote)[0], remote.folder, True
    message.change = lock_mail(message.owner_id)
    message.save(update_fields=["place", "folder", "is_placed", "change"])


def _original_among(
    earlier: Sequence[RemoteCopy], remote: RemoteFolder, uid: int
) -> tuple[Original, RemoteCopy | None]:
    """Of the message's earlier copies, newest first, the one that best explains this one."""
    earlier = [copy for copy in earlier if not copy.has_arrived]
    own = [copy for copy in earlier if copy.message_id] or earlier
    here = [copy for copy in earlier if copy.remote_folder_id == remote.pk]
    holders = {copy.remote_folder_id for copy in earlier if copy.uid}
    lost = [copy for copy in own if copy.absence == Absence.RENUMBERED]
    left = [copy for copy in own if copy.remote_folder_id not in holders and copy not in lost]
    renumbered = [
        copy for copy in here if not (copy.uid or copy.moving_to_id) and uid <= remote.renumbered_through
    ]
    for original, copies in (
        (Original.MOVED_BY_US, [copy for copy in earlier if copy.moving_to_id == remote.pk]),
        (Original.SAME_FOLDER, renumbered),
        # One that we had moved away, and that is back, was brought back.
        (Original.LEFT, [copy for copy in left[:1] if copy not in here or copy.moving_to_id]),
        (Original.SAME_FOLDER, [copy for copy in here if copy not in lost]),
        (Original.LOST_WITH_FOLDER, lost),
        (Original.STILL_THERE, earlier),
    ):
        if copies:
            return original, copies[0]
    return Original.UNSEEN, None


def _complete_our_move(remote: RemoteFolder, fetched: FetchedMessage, source: RemoteCopy) -> None:
    record_copy(remote, fetched, source.message, place_of(remote), agreed_read=source.agreed_read)
    if source.uid is None:
        source.delete()
    else:
        RemoteCopy.objects.filter(pk=source.pk).update(has_arrived=True)


def _relink(remote: RemoteFolder, fetched: FetchedMessage, twin: RemoteCopy) -> None:
    if twin.uid is None:
        departures.note_return(remote, twin, fetched.uid)
    else:
        record_copy(
            remote,
            fetched,
            twin.message,
            (twin.agreed_place, twin.agreed_folder_id),
            agreed_category=twin.agreed_category,
        )


def _note_move(remote: RemoteFolder, fetched: FetchedMessage, source: RemoteCopy, meaning: Meaning) -> None:
    """`incoming` makes the move here, once the round has shown how many there are."""
    owner, message = remote.account.owner, source.message
    if message is None and remote.use != Use.BIN:
        message = receive_all(owner, [fetched.arrival_in(remote)], Door.IMAP)[0].message
    if message is None:
        record_copy(remote, fetched, None, place_of(remote))
        return
    if fetched.is_seen != source.is_seen:
        correcting.mark_read(owner, [message.pk], fetched.is_seen)
        message.is_read = fetched.is_seen
    record_copy(
        remote,
        fetched,
        message,
        place_here(message),
        unfollowed_move=meaning,
        agreed_category=message.category,
    )


def _take_new(remote: RemoteFolder, fetched: FetchedMessage, meaning: Meaning) -> None:
    [receipt] = receive_all(remote.account.owner, [fetched.arrival_in(remote)], Door.IMAP)
    message = receipt.message
    if meaning == Meaning.MARKED_SPAM:
        record_copy(remote, fetched, message, place_here(message), unfollowed_move=meaning)
        return
    # If we had it already, neither copy's place says where the other belongs.
    stays = message.place in PUT_AWAY
    if meaning == Meaning.SORTED:
        is_settled = message.is_placed or message.label or message.remote_copies.exclude(uid=None).exists()
        if not (stays or is_settled):
            list_as_found(message, remote)
        # Mail that the user has called good is taken out of Junk.
        stays = stays or not (message.label and remote.use == Use.JUNK)
    # Mail that someone else has sorted is not sorted again.
    category = remote.category if (meaning, remote.use) == (Meaning.NEW_MAIL, Use.INBOX) else message.category
    record_copy(
        remote, fetched, message, place_here(message) if stays else place_of(remote), agreed_category=category
    )
