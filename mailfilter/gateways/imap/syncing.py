"""One account's session: sync, wait for news from either side, and sync again."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone
from imapclient import IMAPClient

from mailfilter.imap.connection import session
from mailfilter.imap.errors import Cause, ImapFailure
from mailfilter.models import MailAccount
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.sync import outgoing
from mailfilter.triage.sync.mail_accounts import login_for, note_failure, note_success
from mailfilter.triage.sync.remote_folders import note_refusals

from . import database
from .pulling import Puller
from .pushing import Pusher

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
"""How often a waiting session looks for changes made here."""


def keep_in_step(
    account: MailAccount, *, once: bool = False, stamp: Callable[[], object] = time.monotonic
) -> None:
    """Returns when the account fails, which is noted on it, or when the user changes or removes it.

    While it waits, it asks the database for news only when `stamp` gives a new value.
    """
    if account.awaits_roles:
        return
    try:
        login = login_for(account, before_waiting=database.release)
        database.release()
        with session(login) as client:
            database.release_at_each_command(client)
            puller, pusher = Puller(client, account), Pusher(client, account)
            while True:
                change = _last_change(account)
                note_refusals(account, _sync(puller, pusher, account))
                note_success(account)
                account.last_synced_at = timezone.now()
                if once or not _wait(client, account, change, stamp):
                    return
    except ImapFailure as failure:
        note_failure(account, failure.cause, failure.alert, failure.wait)
    except Exception as error:
        logger.exception("Mail account %s failed.", account.pk)
        note_failure(account, Cause.STORAGE if isinstance(error, DatabaseError | Refused) else Cause.SERVER)


def _sync(puller: Puller, pusher: Pusher, account: MailAccount) -> set[str]:
    """The folders in which the server has refused a change."""
    puller.pull()
    if not (_may_push(account) and pusher.has_work()):
        return set()
    pusher.push()
    puller.pull(also=pusher.touched)
    pusher.withdraw_refused()
    return pusher.refused_folders


def _wait(client: IMAPClient, account: MailAccount, change: int | None, stamp: Callable[[], object]) -> bool:
    """Until the Inbox changes, there is something to push, or it is time to poll. False means stop."""
    opened = client.select_folder("INBOX", readonly=True)
    # IDLE tells nothing of mail that came while we were busy in other folders.
    last_uid = account.remote_folders.filter(name="INBOX").values_list("last_uid", flat=True).first() or 0
    if opened.get(b"UIDNEXT", 0) - 1 > last_uid and max(client.search(["UID", "*"]), default=0) > last_uid:
        return True
    can_idle = client.has_capability("IDLE")
    if can_idle:
        client.idle()
    deadline = time.monotonic() + settings.IMAP_POLL_SECONDS
    seen: object = object()
    latest = change
    while time.monotonic() < deadline:
        if (now := stamp()) != seen:
            seen, latest = now, _last_change(account)
            if latest is None or (latest != change and account.is_moving and outgoing.has_pending(account)):
                break
            change = latest
            database.release()
        started = time.monotonic()
        if not can_idle:
            time.sleep(LOOK_SECONDS)
        elif client.idle_check(LOOK_SECONDS) or time.monotonic() - started < LOOK_SECONDS / 2:
            # It returns early and empty when the connection has closed.
            break
    if can_idle:
        client.idle_done()
    return latest is not None


def _unchanged(account: MailAccount) -> QuerySet[MailAccount]:
    # After a restore, the id alone may be someone else's account.
    same = MailAccount.objects.filter(pk=account.pk, created_at=account.created_at, revision=account.revision)
    return same.filter(owner__is_active=True)


def _may_push(account: MailAccount) -> bool:
    return account.is_moving and _unchanged(account).exists()


def _last_change(account: MailAccount) -> int | None:
    """None once the account has been changed, removed or disabled."""
    return _unchanged(account).values_list("owner__profile__last_change", flat=True).first()
