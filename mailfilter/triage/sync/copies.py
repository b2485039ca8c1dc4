"""The record of messages as they were seen on an IMAP server, and how its folders answer to ours."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import Max, QuerySet

from mailfilter.imap.folders import CATEGORY_ROLES, Role
from mailfilter.models import (
    Direction,
    Label,
    Message,
    Place,
    RemoteCopy,
    RemoteFolder,
)

from ..classifier.reading import Incoming
from ..mailbox.receiving import Arrival
from ..mailbox.sources import recognised

PUT_AWAY = (Place.ARCHIVE, Place.TRASH)
_INBOXES = (Role.INBOX, *CATEGORY_ROLES)
_PLACES: dict[str, str] = {
    **dict.fromkeys(_INBOXES, Place.INBOX),
    Role.JUNK: Place.SPAM,
    Role.TRASH: Place.TRASH,
}
_DIRECTIONS: dict[str, str] = {
    **dict.fromkeys(_INBOXES, Direction.RECEIVED),
    Role.JUNK: Direction.RECEIVED,
    Role.SENT: Direction.SENT,
}


@dataclass(frozen=True, slots=True)
class FetchedMessage:
    uid: int
    size: int
    is_seen: bool
    is_flagged: bool
    delivered_at: datetime
    mail: Incoming

    @property
    def arrival(self) -> Arrival:
        return Arrival(
            self.mail, is_read=self.is_seen, received_at=self.delivered_at, is_starred=self.is_flagged
        )

    def arrival_in(self, remote: RemoteFolder) -> Arrival:
        direction = _DIRECTIONS.get(remote.role, Direction.UNKNOWN)
        return replace(self.arrival, direction=direction, account_id=remote.account_id)


def recognise_all(owner_id: int, fetched_messages: Sequence[FetchedMessage]) -> list[FetchedMessage]:
    mails = recognised(owner_id, [fetched.mail for fetched in fetched_messages])
    return [replace(fetched, mail=mail) for fetched, mail in zip(fetched_messages, mails, strict=True)]


def place_of(remote: RemoteFolder) -> tuple[str, int]:
    """The list here that stands for a folder on the server, with its folder's id or 0."""
    if remote.folder_id:
        return Place.FOLDER, remote.folder_id
    return _PLACES.get(remote.role, Place.ARCHIVE), 0


def place_here(message: Message) -> tuple[str, int]:
    return Place.INBOX if message.place == Place.UNSURE else message.place, message.folder_id or 0


def copies_in(account_id: int) -> QuerySet[RemoteCopy]:
    return RemoteCopy.objects.filter(remote_folder__account_id=account_id)


def is_our_move(owner_id: int, digest: str, label: str) -> bool:
    """Whether we are moving it into Junk (spam) or out (ham). Dovecot reports that like a user's move."""
    moving = RemoteCopy.objects.filter(
        remote_folder__account__owner_id=owner_id, digest=digest, moving_to__isnull=False, has_arrived=False
    )
    junk = (
        moving.filter(moving_to__role=Role.JUNK)
        if label == Label.SPAM
        else moving.filter(remote_folder__role=Role.JUNK)
    )
    return junk.exists()


def originals_of(remote: RemoteFolder, fetched_messages: Sequence[FetchedMessage]) -> dict[int, list[int]]:
    """By folder id, the UIDs under which we believe that the account's other folders hold these."""
    digests = [one.mail.digest for one in recognise_all(remote.account.owner_id, fetched_messages)]
    held = copies_in(remote.account_id).filter(digest__among=digests).exclude(remote_folder=remote)
    uids = defaultdict(list)
    for remote_id, uid in held.values_list("remote_folder", "uid"):
        if uid:
            uids[remote_id].append(uid)
    return uids


def held_uids(remote: RemoteFolder, after: int, number: int) -> list[int]:
    """The next UIDs of the folder's copies, those marked as deleted included."""
    found: set[int] = set()
    for field in ("uid", "marked_uid"):
        later = remote.copies.filter(**{f"{field}__gt": after}).order_by(field)
        found.update(later.values_list(field, flat=True)[:number])
    return sorted(found)[:number]


def newest_held_uid(remote: RemoteFolder) -> int:
    return max(remote.copies.aggregate(last=Max(field))["last"] or 0 for field in ("uid", "marked_uid"))


def record_copy(
    remote: RemoteFolder,
    fetched: FetchedMessage,
    message: Message | None,
    agreed: tuple[str, int],
    **others: object,
) -> None:
    fields = {
        "message": message,
        "digest": fetched.mail.digest,
        "size": fetched.size,
        "is_seen": fetched.is_seen,
        "is_flagged": fetched.is_flagged,
        "agreed_place": agreed[0],
        "agreed_folder_id": agreed[1],
        "agreed_category": remote.category,
        "agreed_read": bool(message and message.is_read),
    }
    RemoteCopy.objects.update_or_create(remote_folder=remote, uid=fetched.uid, defaults=fields | others)
