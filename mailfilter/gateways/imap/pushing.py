"""Sends the changes made here to the server. It runs only just after a pull, so the UIDs are fresh."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from imapclient import DELETED, FLAGGED, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, IMAPClientReadOnlyError

from mailfilter.imap.selected import copied_uids, page_size
from mailfilter.models import MailAccount, Profile, RemoteCopy, RemoteFolder
from mailfilter.triage.sync import outgoing
from mailfilter.triage.sync.remote_folders import name_for, role_for

from .targets import find_or_make

BATCH = 200
REFUSED_SECONDS = 300


class _Refusal(NamedTuple):
    folder_name: str
    until: float


class Pusher:
    def __init__(self, client: IMAPClient, account: MailAccount) -> None:
        self._client, self._account = client, account
        self._refused: dict[int, _Refusal] = {}
        self._settled_change: int | None = None
        self.touched: set[int] = set()
        """The ids of the folders that the last push may have changed."""

    @property
    def refused_folders(self) -> set[str]:
        """A move that failed because the user had just moved the message does not count."""
        held = RemoteCopy.objects.filter(pk__among=self._refused, uid__isnull=False)
        return {self._refused[pk].folder_name for pk in held.values_list("pk", flat=True)}

    def has_work(self) -> bool:
        """Looking means reading every copy, so it is not done again until the user's mail has changed."""
        change = Profile.objects.get(pk=self._account.owner_id).last_change
        if change != self._settled_change and not outgoing.has_pending(self._account):
            self._settled_change = change
        return change != self._settled_change

    def push(self) -> None:
        """What the server refuses is held back for a while, and the rest goes ahead."""
        now, self.touched = time.monotonic(), set()
        self._refused = {pk: refusal for pk, refusal in self._refused.items() if refusal.until > now}
        self._send(outgoing.left_behind(self._account), self._finish_move)
        for is_read in (True, False):
            flagged = outgoing.pending_flags(self._account).filter(message__is_read=is_read)
            self._send(flagged, partial(self._mark, is_read=is_read))
        for is_starred in (True, False):
            starred = outgoing.pending_stars(self._account).filter(message__is_starred=is_starred)
            self._send(starred, partial(self._star, is_starred=is_starred))
        moves = defaultdict(list)
        for copy in outgoing.pending_moves(self._account):
            if copy.message and copy.pk not in self._refused:
                moves[role_for(self._account, copy.message), copy.message.folder].append(copy)
        for (role, folder), moving in moves.items():
            with self._refusable(moving, name_for(role, folder)):
                self._move_all(moving, find_or_make(self._client, self._account, role, folder))

    def withdraw_refused(self) -> None:
        """After the next pull: what is still in its place did not move, so a later move is the user's."""
        outgoing.withdraw_moves(self._refused)

    @contextmanager
    def _refusable(self, copies: Sequence[RemoteCopy], folder_name: str) -> Iterator[None]:
        try:
            yield
        except IMAPClientError as error:
            if isinstance(error, IMAPClientAbortError) and not isinstance(error, IMAPClientReadOnlyError):
                raise
            refusal = _Refusal(folder_name, time.monotonic() + REFUSED_SECONDS)
            self._refused |= {copy.pk: refusal for copy in copies}
            # imaplib takes no other command while a read-only folder is selected for writing.
            self._client.select_folder("INBOX", readonly=True)

    def _send(
        self, copies: Iterable[RemoteCopy], act: Callable[[list[RemoteCopy]], None], to: str = ""
    ) -> None:
        """Act on batches of copies, each with its folder selected."""
        grouped = defaultdict(list)
        for copy in copies:
            if copy.pk not in self._refused:
                grouped[copy.remote_folder].append(copy)
        for remote, group in grouped.items():
            self.touched |= {remote.pk}
            with self._refusable(group, remote.name):
                if self._client.select_folder(remote.name)[b"UIDVALIDITY"] == remote.uid_validity:
                    step = min(BATCH, page_size(self._client))
                    for start in range(0, len(group), step):
                        batch = group[start : start + step]
                        with self._refusable(group[start:], to or remote.name):
                            act(batch)
                        if batch[0].pk in self._refused:
                            break

    def _finish_move(self, copies: list[RemoteCopy]) -> None:
        self._remove_originals(copies)
        outgoing.note_originals_removed(copies)

    def _mark(self, copies: list[RemoteCopy], is_read: bool) -> None:
        store = self._client.add_flags if is_read else self._client.remove_flags
        store(_uids(copies), [SEEN], silent=True)
        outgoing.note_flags_sent(copies, is_read)

    def _star(self, copies: list[RemoteCopy], is_starred: bool) -> None:
        store = self._client.add_flags if is_starred else self._client.remove_flags
        store(_uids(copies), [FLAGGED], silent=True)
        outgoing.note_stars_sent(copies, is_starred)

    def _move_all(self, copies: list[RemoteCopy], target: RemoteFolder) -> None:
        self.touched |= {target.pk}
        there = [copy for copy in copies if copy.remote_folder_id == target.pk]
        outgoing.note_already_in(there, target)
        elsewhere = [copy for copy in copies if copy.remote_folder_id != target.pk]
        self._send(elsewhere, partial(self._move, target=target), to=target.name)

    def _move(self, copies: list[RemoteCopy], target: RemoteFolder) -> None:
        # A pull does not notice mail being marked as deleted in a folder whose counts stay the same.
        present = set(self._client.search(["UNDELETED", "UID", ",".join(map(str, _uids(copies)))]))
        outgoing.note_gone([copy for copy in copies if copy.uid not in present])
        if not (copies := [copy for copy in copies if copy.uid in present]):
            return
        # Noted first: wherever this is cut off, the next pull knows the arrival for our own.
        outgoing.begin_move(copies, target)
        can_move = self._client.has_capability("MOVE")
        (self._client.move if can_move else self._client.copy)(_uids(copies), target.name)
        outgoing.note_arrived(copies, target, copied_uids(self._client, target.uid_validity))
        if not can_move:
            self._remove_originals(copies)

    def _remove_originals(self, copies: list[RemoteCopy]) -> None:
        self._client.add_flags(_uids(copies), [DELETED], silent=True)
        # Plain EXPUNGE would destroy what other programs have marked, so without UIDPLUS these stay marked.
        if self._client.has_capability("UIDPLUS"):
            self._client.uid_expunge(_uids(copies))


def _uids(copies: Sequence[RemoteCopy]) -> list[int | None]:
    return [copy.uid for copy in copies]
