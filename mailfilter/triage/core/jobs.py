"""How every long job runs: under a lease that is claimed once and renewed after each short step.

A worker that dies stops renewing, and another takes the job up. A worker with several users' jobs in hand
gives each a step in turn.
"""

import logging
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from mailfilter.models import Lease

from . import queue

logger = logging.getLogger(__name__)

STALLED_AFTER = timedelta(minutes=1)
"""A job that has been quiet for this long may be claimed by another worker."""
REST_AFTER_FAILURE = timedelta(seconds=30)
ATTEMPTS = 5
MOST_IN_HAND = 8
"""Each holds a batch or a model in memory."""
LOOK_EVERY = timedelta(milliseconds=250)
"""For other users' jobs. An idle worker has this long to answer a call first."""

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


def leases_in_hand() -> QuerySet[Lease]:
    return Lease.objects.filter(held_until__gt=timezone.now())


def call(job: Job, subject_id: int) -> None:
    call_by_name(job.name, subject_id, job.queue)


def call_by_name(name: str, subject_id: int, queue_name: str = "bulk") -> None:
    """Once the transaction commits, put the job in the queue, unless it is there or in hand."""

    def send() -> None:
        lease = _lease(name, subject_id)
        is_due = lease.filter(_is_free(), called_at=None).update(called_at=timezone.now())
        if is_due and not queue.send(f"mailfilter.{name}", subject_id, queue_name):
            lease.update(called_at=None)

    transaction.on_commit(send, robust=True)


def call_waiting(jobs: Iterable[Job]) -> None:
    """Call what a lost call, a dead worker or a failure has left waiting."""
    now = timezone.now()
    if not leases_in_hand().exists():
        # Otherwise a busy worker explains the wait, and will find the job by itself.
        Lease.objects.filter(called_at__lt=now - STALLED_AFTER).update(called_at=None)
    for job in jobs:
        leases = Lease.objects.filter(_is_free(), job=job.name)
        leases.exclude(subject_id__in=job.subjects().values(job.subject_field)).delete()
        for subject_id, _owner_id in _due(job, Q(called_at__isnull=False)):
            call(job, subject_id)


def run(
    job: Job, subject_id: int, between: Callable[[], None] = lambda: None, others: Sequence[Job] = ()
) -> None:
    """Do a job unless it is done or in hand, and meanwhile other users' jobs of the `others` kinds."""
    owner_id = job.work_of(subject_id).values_list(job.owner_field, flat=True).first()
    _Rota(between, others).run(owner_id, _attempt(job, subject_id))


def run_chore(chore: Callable[[], None], between: Callable[[], None], others: Sequence[Job]) -> None:
    """As `run`, for work of the site's own that has no lease, and calls `give_way` as it goes."""

    def steps() -> Steps:
        chore()
        yield

    _Rota(between, others).run(None, steps())


def give_way() -> None:
    """From within a step that cannot be made short, give a step to each of the worker's other jobs."""
    if (rota := _rota.get(None)) and not connection.in_atomic_block:
        rota.give_way()


def holding(job: Job, subject_id: int, steps: Steps) -> Steps:
    """Do these steps under the job's lease, as soon as whoever has it is done."""
    yield from keeping_waiting(job.name, subject_id, steps)
    _call_if_left(job, subject_id)


def keeping_waiting(name: str, subject_id: int, steps: Steps) -> Steps:
    """As `holding`, and leaves it to the caller to call the job afterwards."""
    while not (lease := _claim(name, subject_id)):
        time.sleep(LOOK_EVERY.total_seconds() / 10)
        yield
    yield from _renewing(lease, steps)


def extend(job: Job, subject_id: int) -> None:
    """Renew the lease from within a long step, and give way."""
    leases_in_hand().filter(job=job.name, subject_id=subject_id).update(
        held_until=timezone.now() + STALLED_AFTER
    )
    give_way()


def finish(steps: Steps, between: Callable[[], None] = lambda: None) -> None:
    for _ in steps:
        between()


class _Rota:
    """The jobs that a worker has in hand, each with its owner's id."""

    def __init__(self, between: Callable[[], None], others: Sequence[Job]) -> None:
        self._between, self._others = between, others
        self._waiting: deque[tuple[int | None, Steps]] = deque()
        self._within_a_step: list[int | None] = []
        self._looked_at = timezone.now()
        self._failure: Exception | None = None

    def run(self, owner_id: int | None, steps: Steps) -> None:
        self._waiting.append((owner_id, steps))
        token = _rota.set(self)
        try:
            while self._waiting:
                self._step()
        finally:
            _rota.reset(token)
        if self._failure:
            raise self._failure

    def give_way(self) -> None:
        if self._is_time_to_look():
            self._look_around()
            for _ in range(len(self._waiting)):
                if self._waiting:
                    self._step()

    def _step(self) -> None:
        owner_id, steps = self._waiting.popleft()
        self._within_a_step.append(owner_id)
        turn_ends = timezone.now() + LOOK_EVERY
        try:
            next(steps)
            # Turns are of time, so that a job of a few quick steps waits for one slow step only.
            while self._others and timezone.now() < turn_ends:
                next(steps)
        except StopIteration:
            return
        except Exception as error:
            if self._failure:
                logger.exception("A job failed.")
            self._failure = self._failure or error
            return
        finally:
            self._within_a_step.pop()
        self._waiting.append((owner_id, steps))
        self._look_around()

    def _is_time_to_look(self) -> bool:
        return bool(self._others) and timezone.now() - self._looked_at > LOOK_EVERY

    def _look_around(self) -> None:
        """Take on one job a user, so that nobody gets more turns by asking for more."""
        self._between()
        if not self._is_time_to_look():
            return
        self._looked_at = timezone.now()
        just_called = Q(called_at__gt=self._looked_at - LOOK_EVERY)
        for job in self._others:
            for subject_id, owner_id in _due(job, just_called):
                served = [*self._within_a_step, *(other for other, _steps in self._waiting)]
                if len(served) < MOST_IN_HAND and owner_id not in served:
                    self._waiting.appendleft((owner_id, _attempt(job, subject_id)))


_rota: ContextVar[_Rota] = ContextVar("rota")


def _due(job: Job, passed_over: Q) -> list[tuple[int, int]]:
    """Each subject and its owner, oldest first."""
    resting = Q(failed_at__gt=timezone.now() - (job.rest or REST_AFTER_FAILURE))
    due = job.other_than(job.waiting(), Lease.objects.filter(resting | passed_over))
    return list(due.order_by("pk").values_list(job.subject_field, job.owner_field))


def _attempt(job: Job, subject_id: int) -> Steps:
    def steps(attempts: int) -> Steps:
        # Asked under the lease, as its last holder may just have finished.
        if not job.work_of(subject_id).exists():
            return
        if job.give_up and attempts > ATTEMPTS:
            job.give_up(subject_id)
        else:
            yield from job.steps(subject_id)

    if lease := _claim(job.name, subject_id):
        with suppress(ClaimLost):
            yield from _renewing(lease, steps(lease.attempts))
            _call_if_left(job, subject_id)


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
            if not ours.update(held_until=timezone.now() + STALLED_AFTER):
                raise ClaimLost
    except BaseException:
        ours.update(holder=None, held_until=None, failed_at=timezone.now())
        raise
    ours.delete()


def _call_if_left(job: Job, subject_id: int) -> None:
    """A request that came meanwhile found the job in hand, and made no call."""
    if job.work_of(subject_id).exists():
        call(job, subject_id)


def _lease(name: str, subject_id: int) -> QuerySet[Lease]:
    Lease.objects.bulk_create([Lease(job=name, subject_id=subject_id)], ignore_conflicts=True)
    return Lease.objects.filter(job=name, subject_id=subject_id)


def _is_free() -> Q:
    return Q(held_until=None) | Q(held_until__lte=timezone.now())
