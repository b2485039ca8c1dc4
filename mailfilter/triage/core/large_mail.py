"""Bounds the mail that servers hold in memory: of all their processes, one at a time has a large message."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass

from django.conf import settings
from django.db import connection

from mailfilter.mail.limits import MEGABYTE

from .allocator import give_back

LARGE_BYTES = MEGABYTE

Meanwhile = Callable[[], AbstractContextManager[object]]


@dataclass(slots=True)
class _Request:
    ending: ExitStack
    meanwhile: Meanwhile
    has_turn: bool = False


_request: ContextVar[_Request | None] = ContextVar("request", default=None)


@contextmanager
def taking_turns(meanwhile: Meanwhile = nullcontext) -> Iterator[None]:
    """Around one request. `meanwhile` lasts from when it begins to wait for a turn until it ends."""
    with ExitStack() as ending:
        ending.callback(_request.reset, _request.set(_Request(ending, meanwhile)))
        yield


def wait_for_room(size: int) -> None:
    """Call before loading a message. Outside `taking_turns` it does nothing."""
    request = _request.get()
    # Whoever has the turn may be waiting for this transaction's locks.
    if size <= LARGE_BYTES or not request or request.has_turn or connection.in_atomic_block:
        return
    request.has_turn = True
    request.ending.enter_context(request.meanwhile())
    request.ending.enter_context(_turn())


@contextmanager
def _turn() -> Iterator[None]:
    # A long queue must not use up the database's connections.
    connection.close()
    with (settings.DATA_DIR / "large-mail.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            # A connection keeps its last statement's values, and SQLite's the pages that they filled.
            connection.close()
            give_back()
