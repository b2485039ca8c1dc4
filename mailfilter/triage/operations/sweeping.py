"""The periodic look for work that a lost call to the worker has left waiting."""

from datetime import timedelta

from django.utils import timezone

from mailfilter.models import SiteEvent, TrainingRun

from ..classifier.learning import BATCH, classifiers_with_pending
from ..classifier.shared.publishing import withdraw_departed
from ..core import jobs, queue
from ..transfer.uploads import close_abandoned_imports
from .working import JOBS

PAUSE_AFTER_ERROR = timedelta(seconds=30)
STILL_LEARNING_FOR = timedelta(seconds=5)
RUNS_KEPT = timedelta(days=30)


def sweep() -> None:
    now = timezone.now()
    failed = TrainingRun.objects.filter(started_at__gt=now - PAUSE_AFTER_ERROR).exclude(error="")
    resting = set(failed.values_list("classifier_id", flat=True))
    # One that has just learned calls itself for the next batch.
    busy = TrainingRun.objects.filter(started_at__gt=now - STILL_LEARNING_FOR, is_rebuild=False, labels=BATCH)
    for classifier_id in (
        set(classifiers_with_pending()) - resting - set(busy.values_list("classifier_id", flat=True))
    ):
        queue.wake_to_learn(classifier_id)
    withdraw_departed()
    jobs.call_waiting(JOBS)
    close_abandoned_imports()
    TrainingRun.objects.filter(started_at__lt=now - RUNS_KEPT).delete()
    SiteEvent.objects.update_or_create(name=SiteEvent.Name.SWEPT, defaults={"happened_at": now})
