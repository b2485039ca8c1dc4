"""How every long job runs: under a lease that is claimed once and renewed after each short step.

A task runs one slice of its job and queues the rest, so the queue decides whose work comes next. A worker
that dies stops renewing, and another takes the job up from what the database holds.
"""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from mailfilter.models import Lease

from . import queue

STALLED_AFTER = timedelta(minutes=1)
"""A job that has been quiet for this long may be claimed by another worker."""
REST_AFTER_FAILURE = timedelta(seconds=30)
ATTEMPTS = 5
SLICE = timedelta(milliseconds=500)
MOST_PAUSED = 8
"""Jobs that one worker keeps between their slices. Each holds a batch or a model in memory."""
POLL_SECONDS = 0.05

Steps = Iterator[None]
"""A job's work. It yields between batches, while it holds no lock."""


class ClaimLost(Exception):
    """The job is deleted, or another worker has taken it up."""


@dataclass(frozen=True, slots=True)
class Job:
    name: str
    """Also that of its Celery task, which takes the subject's id."""
    subjects: Callable[[], QuerySet[Any]]
    """The rows for which it has work left."""
    steps: Callable[[int], Steps]
    """Goes on from wherever an earlier attempt stopped."""
    give_up: Callable[[int], None] | None = None
    """Called in place of the steps after `ATTEMPTS`. Without it, the job is tried for ever."""
    owner_field: str = "owner_id"
    queue: str = "bulk"
    subject_field: str = "pk"
    rest: timedelta | None = None
    """After a failure, in place of `REST_AFTER_FAILURE`."""

    def work_of(self, subject_id: int) -> QuerySet[Any]:
        return self.subjects().filter(**{self.subject_field: subject_id})

    def waiting(self) -> QuerySet[Any]:
        """The subjects that nobody has in hand."""
        return self.other_than(self.subjects(), leases_in_hand())

    def other_than(self, subjects: QuerySet[Any], leases: QuerySet[Lease]) -> QuerySet[Any]:
        return subjects.exclude(
            **{f"{self.subject_field}__in": leases.filter(job=self.name).values("subject_id")}
        )


class _Begun(NamedTuple):
    owner_id: int | None
    lease: Lease
    steps: Steps


_paused: dict[tuple[str, int], _Begun] = {}
"""This process's jobs whose next slice is in the queue, by name and subject."""


def leases_in_hand() -> QuerySet[Lease]:
    return Lease.objects.filter(held_until__gt=timezone.now())


def call(job: Job, subject_id: int) -> None:
    call_by_name(job.name, subject_id, job.queue)


def call_by_name(name: str, subject_id: int, queue_name: str = "bulk") -> None:
    """Once the transaction commits, put the job in the queue, unless it is there or in hand."""

    def send() -> None:
        _send(name, subject_id, queue_name, _lease(name, subject_id).filter(_is_free(), called_at=None))

    transaction.on_commit(send, robust=True)


def call_waiting(jobs: Iterable[Job]) -> None:
    """Call what a lost call, a dead worker or a failure has left waiting."""
    Lease.objects.filter(called_at__lt=timezone.now() - STALLED_AFTER).update(called_at=None)
    for job in jobs:
        leases = Lease.objects.filter(_is_free(), job=job.name)
        leases.exclude(subject_id__in=job.subjects().values(job.subject_field)).delete()
        _call_due(job)


def run(job: Job, subject_id: int) -> None:
    """Do all of a job now, unless it is done or in hand."""
    if lease := _claim(job.name, subject_id):
        finish(_attempt(job, lease))


def run_slice(job: Job, subject_id: int) -> None:
    """Work on a job for a moment, and put it at the back of the queue if it is not done."""
    key = job.name, subject_id
    _forget_lost_jobs()
    if not (begun := _paused.pop(key, None) or _begin(job, subject_id)):
        return
    lease = Lease.objects.filter(pk=begun.lease.pk, holder=begun.lease.holder)
    if advance(begun.steps):
        _paused[key] = begun
        lease.update(held_until=timezone.now() + STALLED_AFTER)
        _send(job.name, subject_id, job.queue, lease)
    else:
        _call_due(job)  # those that `_begin` turned away


def advance(steps: Steps) -> bool:
    """Take steps for one slice of time. False if they have come to their end."""
    end = timezone.now() + SLICE
    return any(timezone.now() >= end for _ in steps)


def finish(steps: Steps) -> None:
    for _ in steps:
        pass


def holding(name: str, subject_id: int, steps: Steps, queue_name: str = "bulk") -> Steps:
    """Do these steps under a job's lease, and then call the job. It waits, so it is not for a web request."""
    while not (lease := _claim(name, subject_id)):
        time.sleep(POLL_SECONDS)
        yield
    yield from _renewing(lease, steps)
    call_by_name(name, subject_id, queue_name)


def extend(job: Job, subject_id: int) -> None:
    """Renew the lease from within a long step."""
    leases_in_hand().filter(job=job.name, subject_id=subject_id).update(
        held_until=timezone.now() + STALLED_AFTER
    )


def _begin(job: Job, subject_id: int) -> _Begun | None:
    lease = Lease.objects.filter(job=job.name, subject_id=subject_id)
    if lease.exclude(_is_free()).exclude(called_at=None).exists():
        # Another worker has paused it, and needs this call to go on.
        time.sleep(POLL_SECONDS)
        _send(job.name, subject_id, job.queue, lease)
        return None
    owner_id = job.work_of(subject_id).values_list(job.owner_field, flat=True).first()
    # One of a kind for each user, so that nobody gets more of the worker by asking for more.
    has_one = any((one.lease.job, one.owner_id) == (job.name, owner_id) for one in _paused.values())
    if has_one or len(_paused) >= MOST_PAUSED:
        lease.update(called_at=None)
        return None
    claimed = _claim(job.name, subject_id)
    return _Begun(owner_id, claimed, _attempt(job, claimed)) if claimed else None


def _forget_lost_jobs() -> None:
    for key, begun in list(_paused.items()):
        if not Lease.objects.filter(pk=begun.lease.pk, holder=begun.lease.holder).exists():
            del _paused[key]


def _send(name: str, subject_id: int, queue_name: str, lease: QuerySet[Lease]) -> None:
    """If the broker does not take the call, the sweep makes it again."""
    is_due = lease.update(called_at=timezone.now())
    if is_due and not queue.send(f"mailfilter.{name}", subject_id, queue_name):
        Lease.objects.filter(job=name, subject_id=subject_id).update(called_at=None)


def _call_due(job: Job) -> None:
    resting = Q(failed_at__gt=timezone.now() - (job.rest or REST_AFTER_FAILURE))
    due = job.other_than(job.waiting(), Lease.objects.filter(resting | Q(called_at__isnull=False)))
    for subject_id in list(due.order_by("pk").values_list(job.subject_field, flat=True)):
        call(job, subject_id)


def _attempt(job: Job, lease: Lease) -> Steps:
    subject_id = lease.subject_id

    def steps() -> Steps:
        # Asked under the lease, as its last holder may just have finished.
        if not job.work_of(subject_id).exists():
            return
        if job.give_up and lease.attempts > ATTEMPTS:
            job.give_up(subject_id)
        else:
            yield from job.steps(subject_id)

    with suppress(ClaimLost):
        yield from _renewing(lease, steps())
        # A request that came meanwhile found the job in hand, and made no call.
        if job.work_of(subject_id).exists():
            call(job, subject_id)


def _claim(name: str, subject_id: int) -> Lease | None:
    holder, lease = uuid.uuid4(), _lease(name, subject_id)
    until = timezone.now() + STALLED_AFTER
    lease.filter(_is_free()).update(
        holder=holder, held_until=until, called_at=None, attempts=F("attempts") + 1
    )
    return lease.filter(holder=holder).first()


def _renewing(lease: Lease, steps: Steps) -> Steps:
    ours = Lease.objects.filter(pk=lease.pk, holder=lease.holder)
    try:
        for _ in steps:
            yield
            if not ours.update(held_until=timezone.now() + STALLED_AFTER, called_at=None):
                raise ClaimLost
    except BaseException:
        ours.update(holder=None, held_until=None, failed_at=timezone.now())
        raise
    ours.delete()


def _lease(name: str, subject_id: int) -> QuerySet[Lease]:
    Lease.objects.bulk_create([Lease(job=name, subject_id=subject_id)], ignore_conflicts=True)
    return Lease.objects.filter(job=name, subject_id=subject_id)


def _is_free() -> Q:
    return Q(held_until=None) | Q(held_until__lte=timezone.now())
