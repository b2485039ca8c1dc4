"""Asking about a folder of any size. No command or reply names more than a page of messages."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from imapclient import DELETED, FLAGGED, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientError
from imapclient.response_parser import parse_fetch_response

PAGE = 500
"""So many UIDs fit in the 8,192 bytes that a command should keep to (RFC 7162, section 4)."""

_COPYUID = re.compile(rb"(\d{1,10}) ([\d:,]+) ([\d:,]+)")
_UID_RANGE = re.compile(rb"(\d{1,10})(?::(\d{1,10}))?")


class Flags(NamedTuple):
    """Of the messages that were asked about. One that is in neither of the first two has been expunged."""

    present: set[int]
    deleted: set[int]
    unseen: set[int]
    flagged: set[int]


def message_limit(client: IMAPClient) -> int | None:
    """The most messages that the server takes in one command (RFC 9738)."""
    found = (re.fullmatch(rb"MESSAGELIMIT=([1-9]\d{0,9})", one) for one in client.capabilities())
    return next((int(match[1]) for match in found if match), None)


def page_size(client: IMAPClient) -> int:
    return min(PAGE, message_limit(client) or PAGE)


def copied_uids(client: IMAPClient, uid_validity: int | None) -> dict[int, int]:
    """The new UID for each old one, if the last COPY or MOVE told them in this numbering (RFC 4315)."""
    uids: dict[int, int] = {}
    # IMAPClient has no call for response codes.
    for code in client._imap.response("COPYUID")[1]:
        if (match := _COPYUID.fullmatch(code or b"")) and int(match[1]) == uid_validity:
            old, new = (list(islice(_spelled_out(match[group]), PAGE)) for group in (2, 3))
            if len(old) == len(set(new)) == len(new):
                uids.update(zip(old, new, strict=True))
    return uids


def _spelled_out(uid_set: bytes) -> Iterator[int]:
    for first, last in _UID_RANGE.findall(uid_set):
        low, high = sorted((int(first), int(last or first)))
        yield from range(low, high + 1)


class Selected:
    """A folder as it was when this opened it, read-only. It can be asked until another is opened."""

    def __init__(self, client: IMAPClient, name: str) -> None:
        self._client, self.page = client, page_size(client)
        opened = client.select_folder(name, readonly=True)
        if b"UIDVALIDITY" not in opened or b"EXISTS" not in opened:
            raise IMAPClientError("The folder has no numbering.")
        self.uid_validity: int = opened[b"UIDVALIDITY"]
        self.count: int = opened[b"EXISTS"]
        self.modseq: int | None = opened.get(b"HIGHESTMODSEQ")
        self._uid_next: int | None = opened.get(b"UIDNEXT")
        self.newest_uid = self._uid_next - 1 if self._uid_next else self._uid_at(self.count)

    def newest(self, number: int) -> list[int]:
        """In order, without those marked as deleted."""
        found: set[int] = set()
        for uids in self._from_the_end("UNDELETED"):
            found.update(uids)
            if len(found) >= number:
                break
        return sorted(found)[-number:]

    def after(self, last_uid: int) -> list[int]:
        """In order, up to `newest_uid`."""
        if self.newest_uid <= last_uid:
            return []
        found: set[int] = set()
        if self.newest_uid - last_uid <= self.page:
            found.update(self._client.search(["UID", f"{last_uid + 1}:{self.newest_uid}"]))
        else:
            for uids in self._from_the_end("ALL"):
                found.update(uids)
                if uids and min(uids) <= last_uid:
                    break
        return sorted(uid for uid in found if last_uid < uid <= self.newest_uid)

    def matching(self, *criteria: str) -> list[int]:
        """For criteria that few messages meet."""
        if message_limit(self._client):
            return [uid for uids in self._from_the_end(*criteria) for uid in uids]
        return list(self._client.search(list(criteria)))

    def among(self, uids: Sequence[int], *criteria: str) -> set[int]:
        """Which of at most a page of UIDs are there."""
        return set(self._client.search(["UID", ",".join(map(str, uids)), *criteria])) & set(uids)

    def flags_of(self, uids: Sequence[int]) -> Flags:
        # In this order, a message that is expunged or restored meanwhile is not taken for read or gone.
        unseen, deleted = self.among(uids, "UNSEEN"), self.among(uids, "DELETED")
        flagged = self.among(uids, "FLAGGED")
        return Flags(self.among(uids) - deleted, deleted, unseen, flagged)

    def first_shown_uid(self) -> int:
        """A server that limits its commands may also hide a full folder's oldest mail."""
        limit = message_limit(self._client)
        return self._uid_at(1) if limit and self.count >= limit else 0

    def flags_changed_since(self, earlier: "Selected", first_uid: int, last_uid: int) -> Flags | None:
        """By CONDSTORE (RFC 7162). None where that cannot tell all, as when mail may have been expunged."""
        if not (self.modseq and earlier.modseq and self._uid_next) or self.modseq < earlier.modseq:
            return None
        limit = message_limit(self._client)
        if (
            self.uid_validity != earlier.uid_validity
            or self.count - earlier.count != self.newest_uid - earlier.newest_uid
            or (limit and last_uid - first_uid >= limit)
        ):
            return None
        # IMAPClient's own `fetch` takes no range, and from Python 3.15 imaplib takes no third argument.
        wanted = f"(FLAGS) (CHANGEDSINCE {earlier.modseq})"
        result, lines = self._client._imap.uid("FETCH", f"{first_uid}:{last_uid}", wanted)
        if result != "OK":
            return None
        items = parse_fetch_response([line for line in lines if line and b"UID " in line] or [None])
        flags = {uid: item[b"FLAGS"] for uid, item in items.items() if b"FLAGS" in item}
        deleted = {uid for uid in flags if DELETED in flags[uid]}
        unseen = {uid for uid in flags if SEEN not in flags[uid]}
        return Flags(set(flags) - deleted, deleted, unseen, {uid for uid in flags if FLAGGED in flags[uid]})

    def _uid_at(self, position: int) -> int:
        return max(self._client.search([str(position)]), default=0) if position else 0

    def _from_the_end(self, *criteria: str) -> Iterator[list[int]]:
        """By position, as UIDs may be far apart. Backwards, an expunge repeats a message but hides none."""
        for last in range(self.count, 0, -self.page):
            yield self._client.search([f"{max(1, last - self.page + 1)}:{last}", *criteria])
