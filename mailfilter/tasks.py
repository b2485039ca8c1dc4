"""Celery's way in. Each task may be lost or run twice without harm."""

from celery import shared_task

from .models import Classifier
from .triage import jobs, lab, learning, queue, rebuilding, rejudging, sweeping, tidying, uploads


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
        rebuilding.rebuild(classifier_id, jobs.let_corrections_through)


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
