"""Celery's way in. Each task may be lost or run twice without harm."""

from celery import current_task, shared_task

from .models import Classifier
from .triage.accounts.closing import DELETION
from .triage.accounts.digests import DIGEST
from .triage.classifier import learning
from .triage.classifier.lab import LAB
from .triage.classifier.rebuilding import REBUILD
from .triage.classifier.shared.publishing import SHARING
from .triage.core import jobs, queue
from .triage.core.bulk import BULK
from .triage.mailbox.backlog import BACKLOG
from .triage.mailbox.categorising import CATEGORISING
from .triage.mailbox.rejudging import REJUDGING
from .triage.mailbox.releasing import RELEASING
from .triage.mailbox.snoozing import WAKING
from .triage.mailbox.threads import THREADING
from .triage.operations import sweeping, tidying
from .triage.transfer import uploads
from .triage.transfer.removing import REMOVAL


def work_on(job: jobs.Job, subject_id: int) -> None:
    """A task that is called as a function has no queue to go back to, and does the whole job."""
    (jobs.run if current_task.request.called_directly else jobs.run_slice)(job, subject_id)


@shared_task(name="mailfilter.learn")
def learn(classifier_id: int) -> None:
    # One batch at a time, so that other users' corrections are learned in between.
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


@shared_task(name="mailfilter.categorise")
def categorise(owner_id: int) -> None:
    work_on(CATEGORISING, owner_id)


@shared_task(name="mailfilter.change_in_bulk")
def change_in_bulk(owner_id: int) -> None:
    work_on(BULK, owner_id)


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


@shared_task(name="mailfilter.wake_snoozed")
def wake_snoozed(owner_id: int) -> None:
    work_on(WAKING, owner_id)


@shared_task(name="mailfilter.share")
def share(owner_id: int) -> None:
    work_on(SHARING, owner_id)


@shared_task(name="mailfilter.send_digest")
def send_digest(user_id: int) -> None:
    work_on(DIGEST, user_id)


@shared_task(name="mailfilter.release")
def release(owner_id: int) -> None:
    work_on(RELEASING, owner_id)


@shared_task(name="mailfilter.sweep")
def sweep() -> None:
    sweeping.sweep()


@shared_task(name="mailfilter.tidy")
def tidy() -> None:
    if tidying.tidy_a_slice():
        queue.send("mailfilter.tidy", None, "bulk")
