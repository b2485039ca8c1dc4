"""A change to any amount of one user's mail, made in batches that are each one short transaction.

The batches are stored before the first is run, so the worker finishes a change that a kill cut short.
"""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import QuerySet

from mailfilter.models import Action, PendingBatch, Profile

from . import jobs
from .batches import slices
from .locks import lock_model_and_mail

logger = logging.getLogger(__name__)

BATCH_SIZE = 100
BATCHES_IN_REQUEST = 10
"""So many batches of messages are run before the caller gets its answer. The worker runs any more."""
REJUDGE_JOB = "rejudge"

Operation = Callable[[PendingBatch], None]
_operations: dict[str, Operation] = {}


def operation(name: str) -> Callable[[Operation], Operation]:
    """Register the function that runs the batches of this name. The name is stored, so never change it."""
    return lambda function: _operations.setdefault(name, function)


def split(
    name: str, owner_id: int, items: Sequence[Any], action: Action | None = None, **arguments: Any
) -> list[PendingBatch]:
    return [
        PendingBatch(owner_id=owner_id, operation=name, items=list(some), action=action, arguments=arguments)
        for some in slices(items, BATCH_SIZE)
    ]


def last_step(name: str, owner_id: int, **arguments: Any) -> PendingBatch:
    return PendingBatch(owner_id=owner_id, operation=name, items=[], arguments=arguments)


def is_small(batches: Sequence[PendingBatch], most: int = 1) -> bool:
    """A `last_step` does not count."""
    return sum(bool(batch.items) for batch in batches) <= most


def start(batches: Sequence[PendingBatch]) -> bool:
    """Returns False if some of the change is left to the worker. Within a transaction none is."""
    if is_small(batches) or connection.in_atomic_block:
        with transaction.atomic():
            jobs.finish(running(batches))
        return True
    owner_id = batches[0].owner_id
    pending = PendingBatch.objects.filter(owner_id=owner_id)
    is_first = not pending.exists()
    PendingBatch.objects.bulk_create(batches)
    for _ in range(BATCHES_IN_REQUEST + 1 if is_first else 0):
        if not _run_next(owner_id):
            return True
    jobs.call(BULK, owner_id)
    return not pending.exists()


def leave_to_worker(batches: Sequence[PendingBatch]) -> None:
    PendingBatch.objects.bulk_create(batches)
    jobs.call(BULK, batches[0].owner_id)


def running(batches: Sequence[PendingBatch]) -> jobs.Steps:
    """Run them without storing them, for a job that can itself go on after a kill."""
    for batch in batches:
        with transaction.atomic(savepoint=False):
            _operations[batch.operation](batch)
        yield


def messages_to_change(owner_id: int) -> int:
    """Rounded up to whole batches."""
    return PendingBatch.objects.filter(owner_id=owner_id).count() * BATCH_SIZE


@transaction.atomic
def _run_next(owner_id: int) -> bool:
    """False once none is left. The locks let a request and the worker share the batches."""
    lock_model_and_mail(owner_id)
    pending = PendingBatch.objects.filter(owner_id=owner_id)
    if batch := pending.order_by("pk").first():
        pending.filter(pk=batch.pk).delete()
        _operations[batch.operation](batch)
    if pending.exists():
        return True
    # Judging again has waited, so as not to follow half a change.
    jobs.call_by_name(REJUDGE_JOB, owner_id, "learning")
    return False


def _running_pending(owner_id: int) -> jobs.Steps:
    while _run_next(owner_id):
        yield


@transaction.atomic
def _skip_what_fails(owner_id: int) -> None:
    """Run the next batch an item at a time, so that one faulty message does not hold up all the rest."""
    lock_model_and_mail(owner_id)
    if batch := PendingBatch.objects.filter(owner_id=owner_id).order_by("pk").first():
        PendingBatch.objects.filter(pk=batch.pk).delete()
        for items in [[item] for item in batch.items] or [[]]:
            batch.items = items
            try:
                with transaction.atomic():
                    _operations[batch.operation](batch)
            except (OperationalError, InterfaceError):
                raise  # The database is at fault, and not the item.
            except Exception as error:
                logger.error("%s is given up for %s (%s).", batch.operation, items, type(error).__name__)


def _with_batches() -> QuerySet[Profile]:
    return Profile.objects.filter(pk__in=PendingBatch.objects.values("owner_id"))


BULK = jobs.Job("change_in_bulk", _with_batches, _running_pending, _skip_what_fails, owner_field="user_id")
