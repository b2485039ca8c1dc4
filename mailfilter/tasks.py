"""Celery's way in. Each task may be lost or run twice without harm."""

from celery import shared_task

from mailfilter.triage.classifier import lab, learning, rebuilding
from mailfilter.triage.core import queue
from mailfilter.triage.mailbox import rejudging
from mailfilter.triage.operations import sweeping, tidying
from mailfilter.triage.transfer import uploads

from .models import Classifier


@shared_task(name="mailfilter.learn")
def learn(classifier_id: int) -> None:
    # One batch at a time, so that another user's correction gets its turn in between.
    if learning.learn(classifier_id) == learning.BATCH:
        queue.wake_to_learn(classifier_id)
    elif classifier := Classifier.objects.filter(pk=classifier_id).first():
        rejudging.rejudge(classifier.owner_id)


@shared_task(name="mailfilter.rebuild")
def rebuild(classifier_id: int) -> None:
    if Classifier.objects.filter(pk=classifier_id, needs_rebuild=True).exists():
        rebuilding.rebuild(classifier_id, learning.let_corrections_through)


@shared_task(name="mailfilter.run_upload")
def run_upload(import_id: int) -> None:
    uploads.run_upload(import_id)


@shared_task(name="mailfilter.run_lab")
def run_lab(run_id: int) -> None:
    lab.run_lab(run_id)


@shared_task(name="mailfilter.sweep")
def sweep() -> None:
    sweeping.sweep()


@shared_task(name="mailfilter.tidy")
def tidy() -> None:
    tidying.tidy()
