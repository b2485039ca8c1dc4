"""Reads what has changed on the server. It selects folders read-only and peeks, so it changes nothing."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db.models import Min
from django.utils import timezone
from imapclient import DELETED, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from mailfilter.imap.folders import Role
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.limits import MEGABYTE
from mailfilter.models import MailAccount, RemoteFolder
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.sync import first_sync, mirroring, progress, sent_folder
from mailfilter.triage.sync.copies import FetchedMessage, copies_in

from .listing import refresh_folders

RECENT = 500
"""How many of a folder's newest messages are learned from at first."""
BATCH_MESSAGES = 50
BATCH_BYTES = 4 * MEGABYTE


class _Listed(NamedTuple):
    uid: int
    size: int
    is_seen: bool
    delivered_at: datetime


class Puller:
    def __init__(self, client: IMAPClient, account: MailAccount) -> None:
        self._client, self._account = client, account
        self._last_status: dict[int, object] = {}

    def pull(self) -> None:
        remotes = refresh_folders(self._client, self._account)
        sent = [remote for remote in remotes if remote.role == Role.SENT]
        remotes = [remote for remote in remotes if remote.role != Role.SENT]
        if unlearned := [remote for remote in remotes if remote.needs_learning]:
            self._learn(unlearned)
        # Before new mail is judged, as that may be a reply.
        for remote in sent:
            self._read_sent(remote)
        # Departures first, so that a move is seen as one whichever way it went.
        changed = [remote for remote in remotes if self._has_changed(remote)]
        for remote in changed:
            self._note_flags(remote)
        for remote in changed:
            self._take_arrivals(remote)
        mirroring.adopt_spares(self._account.pk)

    def _has_changed(self, remote: RemoteFolder) -> bool:
        if remote.role == Role.INBOX:
            return True
        try:
            status = self._client.folder_status(remote.name, ["UIDVALIDITY", "UIDNEXT", "MESSAGES", "UNSEEN"])
        except IMAPClientAbortError:
            raise
        except IMAPClientError:
            # A shared folder can be listed without being readable.
            return False
        has_changed: bool = self._last_status.get(remote.pk) != status
        self._last_status[remote.pk] = status
        return has_changed

    def _open(self, remote: RemoteFolder) -> None:
        opened = self._client.select_folder(remote.name, readonly=True)
        if remote.uid_validity == opened[b"UIDVALIDITY"]:
            return
        newest = (
            opened[b"UIDNEXT"] - 1 if b"UIDNEXT" in opened else max(self._client.search("ALL"), default=0)
        )
        has_synced = self._account.last_synced_at is not None
        progress.start_numbering(remote, opened[b"UIDVALIDITY"], newest, has_synced=has_synced)

    def _learn(self, remotes: Sequence[RemoteFolder]) -> None:
        recent = {}
        for remote in remotes:
            self._open(remote)
            recent[remote] = sorted(self._client.search(["UNDELETED"]))[-RECENT:]
            progress.start_learning(remote, len(recent[remote]))
        for remote, uids in recent.items():
            self._open(remote)
            # In the Inbox, what has come since the account was added is new mail, and is judged.
            uids = [uid for uid in uids if remote.folder_id or uid <= remote.last_uid]
            done = set(
                remote.copies.filter(message__isnull=False)
                .exclude(message__label="")
                .values_list("uid", flat=True)
            )
            wanted = [uid for uid in uids if remote.folder_id or uid not in done]
            left = len(wanted)
            for batch in self._batches(wanted):
                first_sync.learn_from(remote, self._download(batch))
                left -= len(batch)
                progress.note_left_to_learn(remote, left)
        first_sync.finish_learning(self._account.owner_id, sum(map(len, recent.values())))
        for remote, uids in recent.items():
            progress.end_learning(remote, uids)

    def _read_sent(self, remote: RemoteFolder) -> None:
        if not self._has_changed(remote):
            if remote.needs_learning and remote.pk not in self._last_status:
                sent_folder.put_off(remote)
            return
        numbering = remote.uid_validity
        self._open(remote)
        if remote.needs_learning or remote.uid_validity != numbering:
            sent_folder.start_before(remote, sorted(self._client.search(["UNDELETED"]))[-RECENT:])
        found = self._client.search(["UID", f"{remote.last_uid + 1}:*"])
        for batch in self._batches(sorted(uid for uid in found if uid > remote.last_uid)):
            sent_folder.take_sent(remote, self._download(batch), batch[-1].uid)

    def _note_flags(self, remote: RemoteFolder) -> None:
        self._open(remote)
        if oldest := remote.copies.aggregate(oldest=Min("uid"))["oldest"]:
            among_ours = ["UNDELETED", "UID", f"{oldest}:*"]
            present, unseen = self._client.search(among_ours), self._client.search([*among_ours, "UNSEEN"])
            mirroring.note_flags(remote, set(present), set(unseen))

    def _take_arrivals(self, remote: RemoteFolder) -> None:
        self._open(remote)
        # `n:*` names the last message even when its UID is below n.
        found = self._client.search(["UID", f"{remote.last_uid + 1}:*"])
        for batch in self._batches(sorted(uid for uid in found if uid > remote.last_uid)):
            known = copies_in(self._account.pk).filter(size__among=[one.size for one in batch])
            sizes = set(known.values_list("size", flat=True))
            wanted = [
                one
                for one in batch
                if one.size in sizes or mirroring.takes_new_mail(remote, one.uid, one.delivered_at)
            ]
            for fetched in self._download(wanted):
                progress.take_arrival(remote, fetched)
            progress.advance(remote, batch[-1].uid)
        # Past mail marked as deleted too, or it would look like news for ever.
        if (newest := max(found, default=0)) > remote.last_uid:
            progress.advance(remote, newest)

    def _batches(self, uids: Sequence[int]) -> Iterator[list[_Listed]]:
        for start in range(0, len(uids), BATCH_MESSAGES):
            some = uids[start : start + BATCH_MESSAGES]
            fetched = self._client.fetch(some, ["RFC822.SIZE", "FLAGS", "INTERNALDATE"])
            batch: list[_Listed] = []
            for uid in some:
                item = fetched.get(uid, {})
                if b"RFC822.SIZE" in item and DELETED not in item[b"FLAGS"]:
                    delivered_at = item.get(b"INTERNALDATE") or timezone.now()
                    batch.append(_Listed(uid, item[b"RFC822.SIZE"], SEEN in item[b"FLAGS"], delivered_at))
                if batch and (uid == some[-1] or sum(one.size for one in batch) >= BATCH_BYTES):
                    yield batch
                    batch = []

    def _download(self, batch: Sequence[_Listed]) -> list[FetchedMessage]:
        """Those that can be read. The others are counted, and left on the server as they are."""
        fitting = [one for one in batch if one.size <= settings.MAIL_LIMITS.message_bytes]
        bodies = self._client.fetch([one.uid for one in fitting], ["BODY.PEEK[]"]) if fitting else {}
        fetched_messages, skipped = [], len(batch) - len(fitting)
        for one in fitting:
            if (raw := bodies.get(one.uid, {}).get(b"BODY[]")) is not None:
                try:
                    fetched_messages.append(FetchedMessage(*one, read(raw)))
                except RefusedMail:
                    skipped += 1
        if skipped:
            progress.note_skipped(self._account, skipped)
        return fetched_messages
