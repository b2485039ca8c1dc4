"""Copies of mail that was passed on. Each waits in a file, so that no reply waits for the database."""

import json
import logging
import os
import threading
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError, close_old_connections

from mailfilter.mail.errors import RefusedMail
from mailfilter.models import Door
from mailfilter.triage.classifier.reading import read_delivered
from mailfilter.triage.core.errors import OverQuota
from mailfilter.triage.core.memory import LARGE_BYTES, release_memory
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from mailfilter.triage.mailbox.verdict_log import Envelope

logger = logging.getLogger(__name__)

RETRY_SECONDS = 30
_ABANDONED_SECONDS = 3600
_GIVEN_UP_SECONDS = 7 * 24 * 3600

_wake: threading.Event | None = None


def keep(owner_id: int, sender: str, raw: bytes) -> None:
    """Once this returns, the copy outlives a crash. Raises `OSError`."""
    _folder().mkdir(mode=0o700, exist_ok=True)
    partial = _folder() / f"{time.time_ns()}-{uuid.uuid4().hex}.partial"
    try:
        with partial.open("wb") as file:
            file.writelines([json.dumps([owner_id, sender]).encode(), b"\n", raw])
            file.flush()
            os.fsync(file.fileno())
        partial.rename(partial.with_suffix(".copy"))
    finally:
        partial.unlink(missing_ok=True)
    folder = os.open(_folder(), os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
    if _wake:
        _wake.set()
    else:
        store_waiting()


def store_in_background() -> None:
    """For the server. It begins with what an earlier one left."""
    global _wake
    _wake = wake = threading.Event()

    def keep_storing() -> None:
        while True:
            wake.clear()
            store_waiting(is_own_thread=True)
            wake.wait(RETRY_SECONDS)

    threading.Thread(target=keep_storing, name="copies", daemon=True).start()


def store_waiting(*, is_own_thread: bool = False) -> None:
    """Oldest first. A message is stored once however often this runs."""
    for path in sorted(_folder().glob("*")):
        try:
            if is_own_thread:
                close_old_connections()
            with suppress(FileNotFoundError):  # another server has taken it
                status = path.stat()
                if path.suffix == ".copy":
                    _store(path, datetime.fromtimestamp(status.st_mtime, UTC))
                elif time.time() - status.st_mtime < _ABANDONED_SECONDS:
                    continue
                path.unlink()
                if status.st_size > LARGE_BYTES:
                    release_memory()
        except Exception as error:
            outcome = "given up" if _give_up(path, error) else "not stored yet"
            logger.error("The copy %s is %s (%s).", path.name, outcome, type(error).__name__)


def _give_up(path: Path, error: Exception) -> bool:
    """The next server has the message. A copy waits for the database, however long that takes."""
    with suppress(OSError):
        is_old = time.time() - path.stat().st_mtime > _GIVEN_UP_SECONDS
        if is_old and not isinstance(error, OperationalError | InterfaceError):
            path.unlink()
            return True
    return False


def _store(path: Path, received_at: datetime) -> None:
    with path.open("rb") as file:
        (owner_id, sender), raw = json.loads(file.readline()), file.read()
    if owner := User.objects.filter(pk=owner_id, profile__deletion_began_at=None).first():
        try:
            mail = read_delivered(raw, sender)
            unlogged = Envelope(is_logged=False)
            copy = Arrival(mail, received_at=received_at, envelope=unlogged, was_passed_on=True)
            receive_all(owner, [copy], Door.LMTP)
        except (OverQuota, RefusedMail):
            logger.warning(
                "No copy is kept for user %s: their storage is full, or it is too large.", owner_id
            )


def _folder() -> Path:
    return Path(settings.DATA_DIR, "copies")
