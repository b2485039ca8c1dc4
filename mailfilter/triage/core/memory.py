"""Keeps the servers' memory small. Of all their processes, one at a time holds a large message."""

import ctypes
import fcntl
import gc
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass

from django.conf import settings
from django.db import connection

from mailfilter.mail.limits import MEGABYTE

LARGE_BYTES = MEGABYTE

_SQLITE_BYTES = 8 << 20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_libc = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_libc, "gnu_get_libc_version")


def keep_heap_small() -> None:
    """Left alone, each thread has a heap of its own, and keeps freed blocks of up to 32 MB in it."""
    # SQLite's cache is for each connection, and so for each thread. This limit is for the whole process.
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"PRAGMA soft_heap_limit={_SQLITE_BYTES}")
    if _IS_GLIBC:
        _libc.mallopt(_M_ARENA_MAX, 1)
        _libc.mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        _libc.mallopt(_M_TRIM_THRESHOLD, 4 << 20)


def release_memory() -> None:
    gc.collect()
    trim_heap()


def trim_heap() -> None:
    if _IS_GLIBC:
        _libc.malloc_trim(0)


Meanwhile = Callable[[], AbstractContextManager[object]]


@dataclass(slots=True)
class _Request:
    ending: ExitStack
    meanwhile: Meanwhile
    has_lock: bool = False


_request: ContextVar[_Request | None] = ContextVar("request", default=None)


@contextmanager
def limiting_large_mail(meanwhile: Meanwhile = nullcontext) -> Iterator[None]:
    """Around one request, or one batch of an import or a sync. A job must not pause inside it.

    `meanwhile` lasts from when it begins to wait for a large message until it ends.
    """
    outer = _request.get()
    request = _Request(ending := ExitStack(), meanwhile, has_lock=bool(outer and outer.has_lock))
    with ending:
        ending.callback(_request.reset, _request.set(request))
        yield


def standing_aside() -> AbstractContextManager[object]:
    """Around a long wait in a request, so that the server puts another thread in this one's place."""
    request = _request.get()
    return request.meanwhile() if request else nullcontext()


def wait_for_room(size: int) -> None:
    """Call before loading a message. Outside `limiting_large_mail` it does nothing."""
    request = _request.get()
    # Whoever has the lock may be waiting for this transaction's locks.
    if size <= LARGE_BYTES or not request or request.has_lock or connection.in_atomic_block:
        return
    request.has_lock = True
    request.ending.enter_context(request.meanwhile())
    request.ending.enter_context(_large_mail_lock())


@contextmanager
def _large_mail_lock() -> Iterator[None]:
    # A long queue must not use up the database's connections.
    connection.close()
    with (settings.DATA_DIR / "large-mail.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            # A connection keeps its last statement's values, and SQLite's the pages that they filled.
            connection.close()
            release_memory()
