"""Calls that only wake the worker. The database holds the work, and a sweep finds what a call missed."""

import logging

from celery import current_app
from django.db import transaction

logger = logging.getLogger(__name__)


def wake_to_learn(classifier_id: int) -> None:
    _wake("mailfilter.learn", classifier_id, queue="learning")


def wake_for_job(task: str, row_id: int) -> None:
    """Call a task that may take long, on the queue that learning does not wait in."""
    _wake(f"mailfilter.{task}", row_id, queue="bulk")


def _wake(task: str, row_id: int, queue: str) -> None:
    def send() -> None:
        try:
            current_app.send_task(task, [row_id], queue=queue, ignore_result=True, retry=False)
        except Exception as error:
            logger.warning("The broker did not take %s (%s); the next sweep will.", task, error)

    transaction.on_commit(send)
