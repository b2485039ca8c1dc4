"""The periodic look for work that a lost call to the worker has left waiting."""

from datetime import timedelta

from django.utils import timezone

from mailfilter.models import Classifier, SiteEvent, TrainingRun

from ..classifier.lab import waiting_runs
from ..classifier.learning import classifiers_with_pending
from ..core import queue
from ..transfer.uploads import close_abandoned_imports, waiting_uploads

PAUSE_AFTER_ERROR = timedelta(seconds=30)
RUNS_KEPT = timedelta(days=30)


def sweep() -> None:
    now = timezone.now()
    failed = TrainingRun.objects.filter(started_at__gt=now - PAUSE_AFTER_ERROR).exclude(error="")
    resting = set(failed.values_list("classifier_id", flat=True))
    outdated = Classifier.objects.filter(needs_rejudging=True).values_list("pk", flat=True)
    for classifier_id in {*classifiers_with_pending(), *outdated} - resting:
        queue.wake_to_learn(classifier_id)
    for classifier_id in (
        set(Classifier.objects.filter(needs_rebuild=True).values_list("pk", flat=True)) - resting
    ):
        queue.wake_for_job("rebuild", classifier_id)
    for import_id in waiting_uploads().values_list("pk", flat=True):
        queue.wake_for_job("run_upload", import_id)
    for run_id in waiting_runs().values_list("pk", flat=True):
        queue.wake_for_job("run_lab", run_id)
    close_abandoned_imports()
    TrainingRun.objects.filter(started_at__lt=now - RUNS_KEPT).delete()
    SiteEvent.objects.update_or_create(name=SiteEvent.Name.SWEPT, defaults={"happened_at": now})
