"""Waiting for a user's next change. One thread asks the database on behalf of all who wait."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from mailfilter.models import Profile

from ..core.errors import Refused
from ..core.memory import standing_aside

logger = logging.getLogger(__name__)

MOST_WAITING = 300
"""In one process."""
LOOK_EVERY_SECONDS = 0.2

_waiting: dict[threading.Event, tuple[int, int]] = {}
"""For each waiter, its user and the last change that it has seen."""
_lock = threading.Lock()
_watcher: threading.Thread | None = None
# One change may wake hundreds, and they must not all connect to the database at once.
_woken = threading.Semaphore(2)


class TooManyWaiting(Refused):
    pass


@contextmanager
def next_change(owner_id: int, seen: int, seconds: float) -> Iterator[bool]:
    """Waits, holding no database connection, and gives whether a change came. Read it inside the block."""
    with standing_aside():
        connection.close()
        if not _wait(owner_id, seen, seconds):
            yield False
            return
        with _woken:
            try:
                yield True
            finally:
                connection.close()


def _wait(owner_id: int, seen: int, seconds: float) -> bool:
    global _watcher
    changed = threading.Event()
    with _lock:
        if len(_waiting) >= MOST_WAITING:
            raise TooManyWaiting
        if _watcher is None:
            watcher = threading.Thread(target=_watch, name="changes", daemon=True)
            watcher.start()
            _watcher = watcher
        _waiting[changed] = (owner_id, seen)
    try:
        return changed.wait(seconds)
    finally:
        with _lock:
            del _waiting[changed]


def _watch() -> None:
    global _watcher
    while True:
        time.sleep(LOOK_EVERY_SECONDS)
        with _lock:
            if not (waiting := dict(_waiting)):
                _watcher = None
                break
        try:
            profiles = Profile.objects.filter(pk__among={owner_id for owner_id, _ in waiting.values()})
            latest = dict(profiles.values_list("pk", "last_change"))
        except Exception as error:
            # All are woken, and each reports the fault to its own client.
            logger.error("Changes cannot be watched (%s).", type(error).__name__)
            connection.close()
            latest = {}
        for changed, (owner_id, seen) in waiting.items():
            if latest.get(owner_id) != seen:
                changed.set()
    connection.close()
