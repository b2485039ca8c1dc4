"""Celery's way in. Each task may be lost or run twice without harm."""

from celery import shared_task

from .models import Classifier
from .triage.accounts.closing import DELETION
from .triage.accounts.digests import DIGEST
from .triage.classifier import learning
from .triage.classifier.lab import LAB
from .triage.classifier.rebuilding import REBUILD
from .triage.classifier.shared.publishing import SHARING
from .triage.core import jobs, queue
from .triage.mailbox.backlog import BACKLOG
from .triage.mailbox.rejudging import REJUDGING
from .triage.mailbox.threads import THREADING
from .triage.operations import sweeping
from .triage.operations.working import tidy_between_jobs, work_on
from .triage.transfer import uploads
from .triage.transfer.removing import REMOVAL


@shared_task(name="mailfilter.learn")
def learn(classifier_id: int) -> None:
    # One batch at a time, so that another user's correction gets its turn in between.
    if learning.learn(classifier_id) == learning.BATCH:
        queue.wake_to_learn(classifier_id)
    elif classifier := Classifier.objects.filter(pk=classifier_id).first():
        jobs.run(REJUDGING, classifier.owner_id)


@shared_task(name="mailfilter.rejudge")
def rejudge(owner_id: int) -> None:
    jobs.run(REJUDGING, owner_id)


@shared_task(name="mailfilter.judge_backlog")
def judge_backlog(owner_id: int) -> None:
    work_on(BACKLOG, owner_id)


@shared_task(name="mailfilter.rebuild")
def rebuild(classifier_id: int) -> None:
    work_on(REBUILD, classifier_id)


@shared_task(name="mailfilter.run_upload")
def run_upload(import_id: int) -> None:
    work_on(uploads.job_for(import_id), import_id)


@shared_task(name="mailfilter.remove_import")
def remove_import(import_id: int) -> None:
    work_on(REMOVAL, import_id)


@shared_task(name="mailfilter.run_lab")
def run_lab(run_id: int) -> None:
    work_on(LAB, run_id)


@shared_task(name="mailfilter.delete_account")
def delete_account(user_id: int) -> None:
    work_on(DELETION, user_id)


@shared_task(name="mailfilter.thread_mail")
def thread_mail(owner_id: int) -> None:
    work_on(THREADING, owner_id)


@shared_task(name="mailfilter.share")
def share(owner_id: int) -> None:
    work_on(SHARING, owner_id)


@shared_task(name="mailfilter.send_digest")
def send_digest(user_id: int) -> None:
    work_on(DIGEST, user_id)


@shared_task(name="mailfilter.sweep")
def sweep() -> None:
    sweeping.sweep()


@shared_task(name="mailfilter.tidy")
def tidy() -> None:
    tidy_between_jobs()
