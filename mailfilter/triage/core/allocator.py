"""Makes the C libraries of a server give back the memory that it no longer uses."""

import ctypes
import gc
import sqlite3
from contextlib import closing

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


def give_back() -> None:
    gc.collect()
    if _IS_GLIBC:
        _libc.malloc_trim(0)
