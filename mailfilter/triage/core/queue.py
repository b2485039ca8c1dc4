"""Calls that only wake the worker. The database holds the work, and a sweep finds what a call missed."""

import logging
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)


def celery_app() -> Any:
    """Loaded on first use, as importing Celery would slow the start of every command."""
    return import_string(settings.TASK_APPLICATION)


def wake_to_learn(classifier_id: int) -> None:
    _wake("mailfilter.learn", classifier_id, queue="learning")


def wake_for_job(task: str, row_id: int) -> None:
    """Call a task that may take long, on the queue that learning does not wait in."""
    _wake(f"mailfilter.{task}", row_id, queue="bulk")


def _wake(task: str, row_id: int, queue: str) -> None:
    def send() -> None:
        try:
            celery_app().send_task(task, [row_id], queue=queue, ignore_result=True, retry=False)
        except Exception as error:
            logger.warning("The broker did not take %s (%s); the next sweep will.", task, error)

    transaction.on_commit(send)
