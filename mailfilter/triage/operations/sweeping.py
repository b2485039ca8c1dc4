"""The periodic look for work that a lost call to the worker has left waiting."""

from datetime import timedelta

from django.utils import timezone

from mailfilter.models import SiteEvent, TrainingRun

from ..accounts.closing import DELETION
from ..accounts.digests import DIGEST
from ..classifier.lab import LAB
from ..classifier.learning import BATCH, classifiers_with_pending
from ..classifier.rebuilding import REBUILD
from ..classifier.shared.publishing import SHARING, withdraw_departed
from ..core import jobs, queue
from ..core.bulk import BULK
from ..mailbox.backlog import BACKLOG
from ..mailbox.categorising import CATEGORISING
from ..mailbox.rejudging import REJUDGING
from ..mailbox.releasing import RELEASING
from ..mailbox.snoozing import WAKING
from ..mailbox.threads import THREADING
from ..transfer.removing import REMOVAL
from ..transfer.uploads import UPLOAD, close_abandoned_imports

JOBS = (
    BULK,
    RELEASING,
    WAKING,
    UPLOAD,
    REJUDGING,
    DIGEST,
    SHARING,
    REMOVAL,
    REBUILD,
    CATEGORISING,
    BACKLOG,
    LAB,
    DELETION,
    THREADING,
)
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
