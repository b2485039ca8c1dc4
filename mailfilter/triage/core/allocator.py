"""Makes glibc give freed memory back to the system. Elsewhere it does nothing."""

import ctypes
import gc

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_libc = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_libc, "gnu_get_libc_version")


def keep_heap_small() -> None:
    """Left alone, each thread has a heap of its own, and keeps freed blocks of up to 32 MB in it."""
    if _IS_GLIBC:
        _libc.mallopt(_M_ARENA_MAX, 1)
        _libc.mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        _libc.mallopt(_M_TRIM_THRESHOLD, 4 << 20)


def give_back() -> None:
    gc.collect()
    if _IS_GLIBC:
        _libc.malloc_trim(0)
