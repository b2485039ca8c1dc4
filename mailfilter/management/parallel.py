"""Spreads work that needs no database over the cores, keeping its order."""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connections

Job = TypeVar("Job")
Result = TypeVar("Result")

# Children inherit this by forking, which spares pickling a whole model.
_work: Callable[[Any], Any]


def map_in_processes(work: Callable[[Job], Result], jobs: Iterable[Job], most: int = 16) -> Iterator[Result]:
    """Like `map`, and reads only a few jobs ahead. A single job is done in this process."""
    global _work
    remaining = iter(jobs)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    first = list(islice(remaining, 2))
    processes = min(cores, most)
    if len(first) < 2 or cores < 2:
        yield from map(work, chain(first, remaining))
        return
    _work = work
    for connection in connections.all(initialized_only=True):
        if not connection.in_atomic_block:
            connection.close()
    # Otherwise each child's collector would walk, and so copy, all that it inherits.
    gc.freeze()
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _leave_ctrl_c_to_parent) as pool:
        running: deque[Future[Result]] = deque()
        for job in chain(first, remaining):
            running.append(pool.submit(_run, job))
            if len(running) > 2 * processes:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _leave_ctrl_c_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run(job: Any) -> Any:
    return _work(job)
