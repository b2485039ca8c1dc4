"""Makes SQLite's writers take turns, across threads and processes.

A writer that waits for SQLite only tries again now and then, so one that begins anew as soon as it has
committed would keep it out for good. Here each holds a file's lock while it waits, and so is next.
"""

import fcntl
import os
from collections.abc import Callable
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


def install(connection: BaseDatabaseWrapper, **_signal: Any) -> None:
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)


def _in_turn(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    connection = context["connection"]
    if connection.connection.in_transaction or not sql.startswith(_WRITES) or connection.is_in_memory_db():
        return execute(sql, params, many, context)
    turnstile = os.open(f"{connection.settings_dict['NAME']}-turn", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(turnstile, fcntl.LOCK_EX)
        return execute(sql, params, many, context)
    finally:
        # Closing is not enough if a child has been forked meanwhile.
        fcntl.flock(turnstile, fcntl.LOCK_UN)
        os.close(turnstile)
