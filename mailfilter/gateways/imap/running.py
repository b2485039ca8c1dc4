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

PAUSE_SECONDS = 60
SYNC_LOCK = int.from_bytes(b"mailIMAP")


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
        return list(due.exclude(pk__among=besides).select_related("owner")) if _is_our_turn() else []
    except DatabaseError:
        logger.exception("Cannot read the mail accounts.")
        connection.close()
        return []


def _is_our_turn() -> bool:
    """Of several processes on one PostgreSQL, the first syncs and the others stand by."""
    if connection.vendor != "postgresql":
        return True
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", [SYNC_LOCK])
        return bool(cursor.fetchone()[0])


def _run(account: MailAccount) -> None:
    try:
        keep_in_step(account)
    except Exception:
        # The failure could not be noted, so the wait before the next sign-in is kept here.
        logger.exception("Mail account %s failed, and so did the database.", account.pk)
        time.sleep(PAUSE_SECONDS)
    finally:
        connection.close()
