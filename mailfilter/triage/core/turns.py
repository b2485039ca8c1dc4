"""A change to any amount of one user's mail, made a short transaction at a time."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from django.db import connection, transaction

from . import jobs
from .batches import slices
from .jobs import Steps

Item = TypeVar("Item")

MESSAGES_A_TURN = 100
REJUDGING_NAME = "rejudge"


def in_turns(owner_id: int, steps: Steps) -> Steps:
    """Make each step a transaction. Each must take its own locks, and leave the mail and the model whole.

    From the second on, they hold the lease of judging again. So the filter does not follow a change that is
    half made, and one user's large changes come one after another.
    """
    transactions = _each_atomic(steps)
    if connection.in_atomic_block:
        jobs.finish(transactions)
        return
    for _first in transactions:
        yield from jobs.keeping_waiting(REJUDGING_NAME, owner_id, transactions)
        jobs.call_by_name(REJUDGING_NAME, owner_id, "learning")


def take_turns(owner_id: int, steps: Steps) -> None:
    jobs.finish(in_turns(owner_id, steps))


def in_shares(items: Sequence[Item], work: Callable[[Sequence[Item]], object]) -> Steps:
    """Give `work` a turn's share at a time, and at least one. What follows goes in the turn of the last."""
    work(items[:MESSAGES_A_TURN])
    for share in slices(items[MESSAGES_A_TURN:], MESSAGES_A_TURN):
        yield
        work(share)


def _each_atomic(steps: Steps) -> Steps:
    while True:
        with transaction.atomic():
            try:
                next(steps)
            except StopIteration:
                return
        yield
