"""Fetches the selected folder's messages in batches, and sets aside those that the server will not give."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, TypeVar

from django.conf import settings
from django.utils import timezone
from imapclient import DELETED, FLAGGED, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from mailfilter.imap.selected import Selected
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.limits import MEGABYTE
from mailfilter.models import RemoteFolder
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.core.memory import LARGE_BYTES, limiting_large_mail, wait_for_room
from mailfilter.triage.sync import progress, unfetched
from mailfilter.triage.sync.copies import FetchedMessage

BATCH_MESSAGES = 50
BATCH_BYTES = 4 * MEGABYTE
DROPS = (IMAPClientAbortError, OSError)

Result = TypeVar("Result")


class DroppedOnMessage(IMAPClientAbortError):  # type: ignore[misc]
    """The connection ended over certain messages, so their folder is not to blame."""


class Listed(NamedTuple):
    uid: int
    size: int
    is_seen: bool
    is_flagged: bool
    delivered_at: datetime


class Download:
    """A batch as it came. Its large message waits in a file until there is room for it."""

    def __init__(self, remote: RemoteFolder, files: dict[Listed, IO[bytes]]) -> None:
        self._remote, self._files = remote, files

    def give_to(self, work: Callable[[list[FetchedMessage]], Result]) -> Result:
        """Other large mail waits meanwhile, so `work` must not talk to the server, which may be slow."""
        with limiting_large_mail():
            wait_for_room(max((file.seek(0, os.SEEK_END) for file in self._files.values()), default=0))
            return work(self._read())

    def _read(self) -> list[FetchedMessage]:
        fetched_messages = []
        for one, file in list(self._files.items()):
            file.seek(0)
            try:
                fetched_messages.append(FetchedMessage(*one, read(file.read())))
            except RefusedMail:
                del self._files[one]
                progress.note_skipped(self._remote.account, 1)
        return fetched_messages


def copy_in_pieces(fetch: Callable[[list[str]], Mapping[int, Mapping[bytes, Any]]], file: IO[bytes]) -> bool:
    """`fetch` asks for parts of one message. False if the server withholds a piece."""
    # Listed sizes may be estimates, so only a short piece marks the end.
    while file.tell() <= settings.MAIL_LIMITS.message_bytes:
        part = f"BODY.PEEK[]<{file.tell()}.{LARGE_BYTES}>"
        pieces = (item.get(_key_of(part)) for item in fetch([part]).values())
        if (piece := next((one for one in pieces if one is not None), None)) is None:
            return False
        if file.write(piece) < LARGE_BYTES:
            break
    return True


def _key_of(part: str) -> bytes:
    """The answer to `BODY.PEEK[]<0.100>` is called `BODY[]<0>` (RFC 3501, section 7.4.2)."""
    return re.sub(r"\.PEEK|\.\d+(?=>)", "", part).encode()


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
                # A large message ends its batch, so a batch has one at most.
                if batch and (batch[-1].size > LARGE_BYTES or sum(one.size for one in batch) >= BATCH_BYTES):
                    yield batch
                    batch = []
            if batch:
                yield batch

    @contextmanager
    def download(self, batch: Sequence[Listed]) -> Iterator["Download"]:
        """One past a limit is counted, and left on the server as it is."""
        fitting = {one.uid: one for one in batch if one.size <= settings.MAIL_LIMITS.message_bytes}
        if skipped := len(batch) - len(fitting):
            progress.note_skipped(self._remote.account, skipped)
        small = {uid: one for uid, one in fitting.items() if one.size <= LARGE_BYTES}
        files: dict[Listed, IO[bytes]] = {
            small[uid]: BytesIO(item[b"BODY[]"]) for uid, item in self._fetch(small, ["BODY.PEEK[]"]).items()
        }
        with ExitStack() as closing:
            for one in (one for one in fitting.values() if one.uid not in small):
                file = closing.enter_context(TemporaryFile())
                if copy_in_pieces(partial(self._fetch, {one.uid: one}), file):
                    files[one] = file
            yield Download(self._remote, files)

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
        key = _key_of(parts[0])
        given = {uid: items[uid] for uid in wanted if items.get(uid, {}).get(key) is not None}
        if missing := [uid for uid in wanted if uid not in given]:
            self._set_aside({uid: wanted[uid] for uid in self._folder.among(missing)})
        return given

    def _set_aside(self, messages: Mapping[int, Listed | None]) -> None:
        for uid, one in messages.items():
            self.has_failed = True
            size, delivered_at = (one.size, one.delivered_at) if one else (None, None)
            unfetched.note_message(self._remote, uid, size, delivered_at, is_learning=self._is_learning)
