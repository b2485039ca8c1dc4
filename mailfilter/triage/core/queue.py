"""Calls that only wake the worker. The database holds the work, and a sweep finds what a call missed."""

import logging
import time
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)

QUIET_SECONDS = 2
"""After a failure, so that a request with many calls waits for a frozen broker only once."""
_quiet_until = 0.0


def celery_app() -> Any:
    """Loaded on first use, as importing Celery would slow the start of every command."""
    return import_string(settings.TASK_APPLICATION)


def is_broker_up() -> bool:
    if not settings.REDIS_URL:
        return True
    try:
        with celery_app().connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except Exception:
        return False
    return True


def wake_to_learn(classifier_id: int) -> None:
    transaction.on_commit(lambda: send("mailfilter.learn", classifier_id, "learning"))


def send(task: str, row_id: int | None, queue: str) -> bool:
    """False if the broker did not take it."""
    global _quiet_until
    if time.monotonic() < _quiet_until:
        return False
    try:
        arguments = [] if row_id is None else [row_id]
        celery_app().send_task(task, arguments, queue=queue, ignore_result=True, retry=False)
    except Exception as error:
        logger.warning("The broker did not take %s (%s); a later sweep will.", task, error)
        _quiet_until = time.monotonic() + QUIET_SECONDS
        return False
    return True
