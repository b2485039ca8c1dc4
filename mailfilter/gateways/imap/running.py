"""A thread for each account, so that one slow server holds up no other."""

import logging
import threading
import time
from typing import NoReturn

from django.db import DatabaseError, connection
from django.db.models import Q
from django.utils import timezone

from mailfilter.models import MailAccount

from .syncing import keep_in_step

logger = logging.getLogger(__name__)


def run_accounts() -> NoReturn:
    threads: dict[int, threading.Thread] = {}
    while True:
        threads = {account_id: thread for account_id, thread in threads.items() if thread.is_alive()}
        for account in _due_accounts(besides=list(threads)):
            threads[account.pk] = threading.Thread(target=_run, args=[account], daemon=True)
            threads[account.pk].start()
        time.sleep(1)


def _due_accounts(besides: list[int]) -> list[MailAccount]:
    due = MailAccount.objects.filter(
        Q(retry_at=None) | Q(retry_at__lte=timezone.now()), owner__is_active=True
    )
    try:
        return list(due.exclude(pk__among=besides).select_related("owner"))
    except DatabaseError:
        logger.exception("Cannot read the mail accounts.")
        connection.close()
        return []


def _run(account: MailAccount) -> None:
    try:
        keep_in_step(account)
    finally:
        connection.close()
