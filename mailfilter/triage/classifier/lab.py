"""The lab: the worker compares the models on a user's own labelled mail. It changes no label or count."""

import hashlib
import logging
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from mailfilter import policy
from mailfilter.evaluation.comparison import Trial, compare, read_examples, steps_to_compare
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.models import LabRun, LabStatus, Message, Original

from ..core import queue
from ..core.jobs import STALLED_AFTER, ClaimLost
from .learning import let_corrections_through
from .reading import open_message

logger = logging.getLogger(__name__)

MAX_MESSAGES = 2000
NEEDED_OF_EACH = 2 * policy.LABELS_NEEDED
"""As many again as the model needs before it gives a verdict."""
ATTEMPTS = 3
PAUSE_EVERY = timedelta(milliseconds=250)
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
        queue.wake_for_job("run_lab", run.pk)


def waiting_runs() -> QuerySet[LabRun]:
    """Those not begun, and those whose worker has gone quiet."""
    stalled = Q(status=LabStatus.RUNNING, updated_at__lt=timezone.now() - STALLED_AFTER)
    return LabRun.objects.filter(Q(status=LabStatus.WAITING) | stalled)


def run_lab(run_id: int) -> None:
    waiting = waiting_runs().filter(pk=run_id)
    if not (run := waiting.first()):
        return
    if not waiting.filter(attempts=run.attempts).update(
        status=LabStatus.RUNNING, attempts=F("attempts") + 1, percent_done=0, updated_at=timezone.now()
    ):
        return
    claimed = LabRun.objects.filter(pk=run_id, attempts=run.attempts + 1)
    results = None
    try:
        if run.attempts < ATTEMPTS:
            results = _results(LabMail.of(run.owner_id), claimed)
    except ClaimLost:
        return
    except Exception:
        logger.exception("Lab run %s failed.", run_id)
    if results:
        claimed.update(status=LabStatus.DONE, results=results, percent_done=100, updated_at=timezone.now())
    else:
        claimed.update(status=LabStatus.FAILED, updated_at=timezone.now())


class _Progress:
    """Counts the steps of a run, and pauses now and then to report them and let others learn."""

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
        let_corrections_through()
        percent = min(99, 100 * self._done // self._steps)
        if not self._claimed.update(percent_done=percent, updated_at=timezone.now()):
            raise ClaimLost
        self._next_pause = time.monotonic() + PAUSE_EVERY.total_seconds()


def _results(mail: LabMail, claimed: QuerySet[LabRun]) -> dict[str, Any] | None:
    """None if too little of the mail is left."""
    size = len(mail.labels)
    progress = _Progress(claimed, size * _STEPS_TO_READ + steps_to_compare(size))
    examples = read_examples(_opened(progress.watch(mail.labels, _STEPS_TO_READ)))
    labels = [example.label for example in examples["gaussian"]]
    if min(labels.count(policy.SPAM), labels.count(policy.HAM)) < NEEDED_OF_EACH:
        return None
    return {
        "fingerprint": mail.fingerprint,
        "trials": {name: trial.to_json() for name, trial in compare(examples, progress.watch).items()},
        "labels": labels,
        "measurements": [example.features for example in examples["gaussian"]],
    }


def _opened(labels: Iterable[tuple[int, str]]) -> Iterator[tuple[ParsedMessage, str]]:
    for message_id, label in labels:
        try:
            yield open_message(message_id), label
        except Original.DoesNotExist:
            continue  # Deleted since the run began.
