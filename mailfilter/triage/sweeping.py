"""The periodic look for work that a lost call to the worker has left waiting."""

from mailfilter.models import Classifier

from . import queue
from .learning import classifiers_with_pending
from .uploads import waiting_uploads


def sweep() -> None:
    for classifier_id in classifiers_with_pending():
        queue.wake_to_learn(classifier_id)
    for classifier_id in Classifier.objects.filter(needs_rebuild=True).values_list("pk", flat=True):
        queue.wake_for_job("rebuild", classifier_id)
    for import_id in waiting_uploads().values_list("pk", flat=True):
        queue.wake_for_job("run_upload", import_id)
