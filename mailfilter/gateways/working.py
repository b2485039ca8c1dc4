"""Where a gateway's work is done. A message waits in a file until there is a thread and room for it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import IO, TypeVar

from mailfilter.triage.core.memory import LARGE_BYTES, limiting_large_mail, wait_for_room

from .listening import MAX_CONNECTIONS

Result = TypeVar("Result")

PIECE_BYTES = 64 * 1024
_SPOOLED_PAST_BYTES = 128 * 1024

_for_small_mail = ThreadPoolExecutor(MAX_CONNECTIONS)
# Apart, so that those who wait for a turn take no thread from the rest.
_for_large_mail = ThreadPoolExecutor(1)


def new_spool() -> IO[bytes]:
    return SpooledTemporaryFile(_SPOOLED_PAST_BYTES)


def submit(work: Callable[[], Result], size: int = 0) -> Future[Result]:
    """`work` loads a message of that size, and keeps no hold of it."""

    def run() -> Result:
        with limiting_large_mail():
            wait_for_room(size)
            return work()

    return (_for_large_mail if size > LARGE_BYTES else _for_small_mail).submit(run)
