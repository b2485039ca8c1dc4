"""The lab: the worker compares the models on a user's own labelled mail. It changes no label or count."""

import hashlib
import logging
import time
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.utils import timezone

from mailfilter import policy
from mailfilter.evaluation.comparison import Trial, comparing, read_examples, steps_to_compare
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.models import LabRun, LabStatus, Message, Original

from ..core import jobs
from ..core.batches import slices
from ..core.jobs import ClaimLost
from .reading import open_message

logger = logging.getLogger(__name__)

MAX_MESSAGES = 2000
NEEDED_OF_EACH = 2 * policy.LABELS_NEEDED
"""As many again as the model needs before it gives a verdict."""
PAUSE_EVERY = timedelta(milliseconds=250)
ATTEMPTS = jobs.ATTEMPTS
_READ_AT_ONCE = 100
_STEPS_TO_READ = 20
"""Reading a message takes about as long as learning or scoring this many."""

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class LabMail:
    """The id and label of each message that a run would take now, oldest first."""

    labels: list[tuple[int, str]]

    @classmethod
    def of(cls, owner_id: int) -> "LabMail":
        labelled = Message.objects.filter(owner_id=owner_id).exclude(label="")
        return cls(
            list(labelled.order_by("-received_at", "-pk").values_list("pk", "label")[:MAX_MESSAGES])[::-1]
        )

    @property
    def spam(self) -> int:
        return sum(label == policy.SPAM for _, label in self.labels)

    @property
    def ham(self) -> int:
        return len(self.labels) - self.spam

    @property
    def is_enough(self) -> bool:
        return min(self.spam, self.ham) >= NEEDED_OF_EACH

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr(self.labels).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class LabResults:
    fingerprint: str
    """Of the mail that was used: another means that the labels have changed since."""
    trials: dict[str, Trial]
    labels: list[str]
    measurements: list[list[float]]

    @classmethod
    def of(cls, run: LabRun) -> "LabResults":
        trials = {name: Trial.from_json(trial) for name, trial in run.results["trials"].items()}
        return cls(**run.results | {"trials": trials})


def request_run(owner: User) -> None:
    """Replace the last run with a new one, unless one is under way or there is too little mail."""
    if not LabMail.of(owner.pk).is_enough:
        return
    LabRun.objects.filter(owner=owner, status__in=[LabStatus.DONE, LabStatus.FAILED]).delete()
    run, is_new = LabRun.objects.get_or_create(owner=owner)
    if is_new:
        jobs.call(LAB, run.pk)


def waiting_runs() -> QuerySet[LabRun]:
    """Those not begun, and those whose worker has gone quiet."""
    return LAB.waiting()


def _unfinished() -> QuerySet[LabRun]:
    return LabRun.objects.filter(status__in=[LabStatus.WAITING, LabStatus.RUNNING])


def _running(run_id: int) -> jobs.Steps:
    run = LabRun.objects.filter(pk=run_id)
    run.update(
        status=LabStatus.RUNNING, attempts=F("attempts") + 1, percent_done=0, updated_at=timezone.now()
    )
    try:
        results = yield from _results(LabMail.of(run.get().owner_id), run)
    except ClaimLost:
        raise
    except Exception:
        # The same mail would fail in the same way, so it is not tried again.
        logger.exception("Lab run %s failed.", run_id)
        results = None
    if results:
        run.update(status=LabStatus.DONE, results=results, percent_done=100, updated_at=timezone.now())
    else:
        _fail(run_id)


def _fail(run_id: int) -> None:
    LabRun.objects.filter(pk=run_id).update(status=LabStatus.FAILED, updated_at=timezone.now())


LAB = jobs.Job("run_lab", _unfinished, _running, give_up=_fail)


class _Progress:
    """Counts the steps of a run, and reports them now and then."""

    def __init__(self, claimed: QuerySet[LabRun], steps: int) -> None:
        self._claimed, self._steps = claimed, steps
        self._done = 0
        self._next_pause = time.monotonic()

    def watch(self, items: Iterable[Item], steps_each: int = 1) -> Iterator[Item]:
        for item in items:
            if time.monotonic() >= self._next_pause:
                self._pause()
            yield item
            self._done += steps_each

    def _pause(self) -> None:
        percent = min(99, 100 * self._done // self._steps)
        if not self._claimed.update(percent_done=percent, updated_at=timezone.now()):
            raise ClaimLost
        self._next_pause = time.monotonic() + PAUSE_EVERY.total_seconds()


def _results(mail: LabMail, claimed: QuerySet[LabRun]) -> Generator[None, None, dict[str, Any] | None]:
    """None if too little of the mail is left."""
    size = len(mail.labels)
    progress = _Progress(claimed, size * _STEPS_TO_READ + steps_to_compare(size))
    examples = read_examples([])
    for some in slices(mail.labels, _READ_AT_ONCE):
        for name, more in read_examples(_opened(progress.watch(some, _STEPS_TO_READ))).items():
            examples[name] = [*examples[name], *more]
        yield
    labels = [example.label for example in examples["gaussian"]]
    if min(labels.count(policy.SPAM), labels.count(policy.HAM)) < NEEDED_OF_EACH:
        return None
    trials = yield from comparing(examples, progress.watch, settings.AUTHSERV_IDS)
    return {
        "fingerprint": mail.fingerprint,
        "trials": {name: trial.to_json() for name, trial in trials.items()},
        "labels": labels,
        "measurements": [example.features for example in examples["gaussian"]],
    }


def _opened(labels: Iterable[tuple[int, str]]) -> Iterator[tuple[ParsedMessage, str]]:
    for message_id, label in labels:
        try:
            yield open_message(message_id), label
        except Original.DoesNotExist:
            continue  # Deleted since the run began.
