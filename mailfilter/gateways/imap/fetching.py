"""Fetches the selected folder's messages in batches, and sets aside those that the server will not give."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.conf import settings
from django.utils import timezone
from imapclient import DELETED, FLAGGED, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from mailfilter.imap.selected import Selected
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.limits import MEGABYTE
from mailfilter.models import RemoteFolder
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.sync import progress, unfetched
from mailfilter.triage.sync.copies import FetchedMessage

BATCH_MESSAGES = 50
BATCH_BYTES = 4 * MEGABYTE
DROPS = (IMAPClientAbortError, OSError)


class DroppedOnMessage(IMAPClientAbortError):  # type: ignore[misc]
    """The connection ended over certain messages, so their folder is not to blame."""


class Listed(NamedTuple):
    uid: int
    size: int
    is_seen: bool
    is_flagged: bool
    delivered_at: datetime


class Fetcher:
    def __init__(
        self, client: IMAPClient, remote: RemoteFolder, folder: Selected, *, is_learning: bool = False
    ) -> None:
        self._client, self._remote, self._folder, self._is_learning = client, remote, folder, is_learning
        self.has_failed = False

    def batches(self, uids: Sequence[int]) -> Iterator[list[Listed]]:
        """Without mail that is marked as deleted."""
        step = min(BATCH_MESSAGES, self._folder.page)
        for start in range(0, len(uids), step):
            some = dict.fromkeys(uids[start : start + step])
            batch: list[Listed] = []
            for uid, item in self._fetch(some, ["RFC822.SIZE", "FLAGS", "INTERNALDATE"]).items():
                if DELETED not in (flags := item.get(b"FLAGS", ())):
                    delivered_at = item.get(b"INTERNALDATE") or timezone.now()
                    batch.append(
                        Listed(uid, item[b"RFC822.SIZE"], SEEN in flags, FLAGGED in flags, delivered_at)
                    )
                if sum(one.size for one in batch) >= BATCH_BYTES:
                    yield batch
                    batch = []
            if batch:
                yield batch

    def download(self, batch: Sequence[Listed]) -> list[FetchedMessage]:
        """Those that can be read. One past a limit is counted, and left on the server as it is."""
        fitting = {one.uid: one for one in batch if one.size <= settings.MAIL_LIMITS.message_bytes}
        fetched_messages, skipped = [], len(batch) - len(fitting)
        for uid, item in self._fetch(fitting, ["BODY.PEEK[]"]).items():
            try:
                fetched_messages.append(FetchedMessage(*fitting[uid], read(item[b"BODY[]"])))
            except RefusedMail:
                skipped += 1
        if skipped:
            progress.note_skipped(self._remote.account, skipped)
        return fetched_messages

    def _fetch(self, wanted: Mapping[int, Listed | None], parts: list[str]) -> dict[int, dict[bytes, Any]]:
        """In the order asked for, those of which the first part came."""
        if not wanted:
            return {}
        try:
            items = self._client.fetch(list(wanted), parts)
        except DROPS as error:
            self._set_aside(wanted)
            raise DroppedOnMessage from error
        except IMAPClientError:
            items = {}
        key = parts[0].replace(".PEEK", "").encode()
        given = {uid: items[uid] for uid in wanted if items.get(uid, {}).get(key) is not None}
        if missing := [uid for uid in wanted if uid not in given]:
            self._set_aside({uid: wanted[uid] for uid in self._folder.among(missing)})
        return given

    def _set_aside(self, messages: Mapping[int, Listed | None]) -> None:
        for uid, one in messages.items():
            self.has_failed = True
            size, delivered_at = (one.size, one.delivered_at) if one else (None, None)
            unfetched.note_message(self._remote, uid, size, delivered_at, is_learning=self._is_learning)
