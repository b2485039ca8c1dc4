"""A thread for each account, so that one slow server holds up no other."""

import logging
import resource
import threading
import time
from contextlib import suppress
from typing import NoReturn

from django.db import DatabaseError, connection
from django.db.models import Q
from django.utils import timezone

from mailfilter.models import MailAccount

from .database import share_connections
from .syncing import LOOK_SECONDS, keep_in_step

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 60
SYNC_LOCK = int.from_bytes(b"mailIMAP")
STARTS_A_LOOK = 10
"""Spreads the sign-ins after a restart, and with them the polls that follow."""
OPEN_FILES = 10_240


class _Stamps:
    """One query tells every waiting session whether its account or its owner's mail has changed."""

    def __init__(self) -> None:
        self._by_account: dict[int, object] = {}

    def refresh(self) -> None:
        rows = MailAccount.objects.filter(owner__is_active=True).values_list(
            "pk", "created_at", "revision", "owner__profile__last_change"
        )
        self._by_account = {row[0]: row for row in rows}

    def of(self, account_id: int) -> object:
        return self._by_account.get(account_id)


def run_accounts() -> NoReturn:
    _allow_open_files()
    share_connections()
    threads: dict[int, threading.Thread] = {}
    stamps = _Stamps()
    while True:
        threads = {account_id: thread for account_id, thread in threads.items() if thread.is_alive()}
        try:
            stamps.refresh()
            for account in _due_accounts(besides=list(threads)):
                threads[account.pk] = threading.Thread(target=_run, args=[account, stamps], daemon=True)
                threads[account.pk].start()
        except DatabaseError:
            logger.exception("Cannot read the mail accounts.")
            connection.close()
        time.sleep(LOOK_SECONDS)


def _allow_open_files() -> None:
    """The usual 1,024 are few for a socket an account, with SQLite's files besides."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < OPEN_FILES else OPEN_FILES, hard))


def _due_accounts(besides: list[int]) -> list[MailAccount]:
    if not _is_our_turn():
        return []
    due = MailAccount.objects.filter(
        Q(retry_at=None) | Q(retry_at__lte=timezone.now()), owner__is_active=True, awaits_roles=False
    )
    in_turn = due.exclude(pk__among=besides).order_by("failures_in_a_row", "pk")
    return list(in_turn.select_related("owner")[:STARTS_A_LOOK])


def _is_our_turn() -> bool:
    """Of several processes on one PostgreSQL, the first syncs and the others stand by."""
    if connection.vendor != "postgresql":
        return True
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", [SYNC_LOCK])
        return bool(cursor.fetchone()[0])


def _run(account: MailAccount, stamps: _Stamps) -> None:
    try:
        keep_in_step(account, stamp=lambda: stamps.of(account.pk))
    except Exception:
        # The failure could not be noted, so the wait before the next sign-in is kept here.
        logger.exception("Mail account %s failed, and so did the database.", account.pk)
        connection.close()
        time.sleep(PAUSE_SECONDS)
    finally:
        connection.close()
