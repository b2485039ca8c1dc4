"""Makes SQLite's writers take turns, across threads and processes.

A writer that waits for SQLite only tries again now and then, so one that begins anew as soon as it has
committed would keep it out for good. Here each holds a lock while it waits, and so is next.
"""

import fcntl
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

LONGEST_REST = 0.3
"""In seconds."""
_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


def install(connection: BaseDatabaseWrapper, **_signal: Any) -> None:
    wrappers = connection.execute_wrappers
    if connection.vendor == "sqlite" and not any(isinstance(one, _Writer) for one in wrappers):
        wrappers.insert(0, _Writer())


class _Writer:
    """Wraps each statement of one connection."""

    began_at = ended_at = 0.0
    """Of its last transaction."""

    def __call__(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        connection = arguments[-1]["connection"]
        if connection.connection.in_transaction:
            result = execute(sql, *arguments)
            self.ended_at = time.monotonic()
            return result
        if not sql.startswith(_WRITES) or connection.is_in_memory_db():
            return execute(sql, *arguments)
        # The folder, since a lock file that root had once made would shut the site out.
        turnstile = os.open(Path(connection.settings_dict["NAME"]).parent, os.O_RDONLY)
        try:
            self._enter(turnstile)
            return execute(sql, *arguments)
        finally:
            self.began_at = self.ended_at = time.monotonic()
            # Closing is not enough if a child has been forked meanwhile.
            fcntl.flock(turnstile, fcntl.LOCK_UN)
            os.close(turnstile)

    def _enter(self, turnstile: int) -> None:
        try:
            fcntl.flock(turnstile, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            # Others get as long as it has had, so that a run of short writes waits for one long one only.
            rest = min(self.ended_at - self.began_at, LONGEST_REST)
            time.sleep(max(self.ended_at + rest - time.monotonic(), 0))
            fcntl.flock(turnstile, fcntl.LOCK_EX)
