"""Setting up a mailbox on an IMAP server, and keeping note of how its syncing goes."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.imap.addresses import ANYWHERE
from mailfilter.imap.connection import Login, session
from mailfilter.imap.errors import Cause
from mailfilter.imap.folders import Role, list_folders
from mailfilter.models import MailAccount

from ..core.errors import Refused
from ..core.locks import lock_mail
from . import passwords
from .remote_folders import note_folders

MAX_ACCOUNTS = 10
TEST_SECONDS = 15
FIRST_PAUSE = timedelta(seconds=2)
LONGEST_PAUSE = timedelta(minutes=15)
# Providers lock an account that keeps trying a wrong password.
FIRST_PAUSE_AFTER_REFUSAL = timedelta(minutes=5)
LONGEST_PAUSE_AFTER_REFUSAL = timedelta(hours=6)


def login_for(account: MailAccount, password: str = "") -> Login:
    """With the stored password, unless another is given."""
    return Login(
        account.host,
        account.port,
        account.uses_starttls,
        account.username,
        password or passwords.decrypt(account.encrypted_password),
        ANYWHERE if account.owner.is_superuser else settings.IMAP_ALLOWED_NETWORKS,
        settings.IMAP_CA_FILE,
    )


def check_connection(account: MailAccount, password: str = "") -> dict[str, Role]:
    """The server's folders. The account need not be saved. Raises `ImapFailure`."""
    with session(login_for(account, password), TEST_SECONDS) as client:
        return list_folders(client)


def add_account(account: MailAccount, password: str) -> None:
    """Save a new account if it can sign in. It begins by only watching."""
    folders = check_connection(account, password)
    with transaction.atomic():
        lock_mail(account.owner_id)
        others = MailAccount.objects.filter(owner_id=account.owner_id)
        if others.filter(host=account.host, port=account.port, username=account.username).exists():
            raise Refused(_("This account is connected already."))
        if others.count() >= MAX_ACCOUNTS:
            raise Refused(_("The limit is %(limit)s mail accounts.") % {"limit": MAX_ACCOUNTS})
        account.encrypted_password, account.is_moving = passwords.encrypt(password), False
        account.save()
        note_folders(account, folders)
        account.remote_folders.filter(role__in=[Role.INBOX, Role.JUNK]).update(needs_learning=True)


def change_password(account: MailAccount, password: str) -> None:
    check_connection(account, password)
    _revise(account, encrypted_password=passwords.encrypt(password), failure="", failures_in_a_row=0)


def set_moving(account: MailAccount, is_moving: bool) -> None:
    """Turning it on also makes the moves that were held back while it watched."""
    _revise(account, is_moving=is_moving)


def retry_now(account: MailAccount) -> None:
    _revise(account)


def remove_account(account: MailAccount) -> None:
    """The mail stays, both here and on the server."""
    account.delete()


def note_success(account: MailAccount) -> None:
    state = {"last_synced_at": timezone.now(), "failure": "", "failures_in_a_row": 0, "retry_at": None}
    MailAccount.objects.filter(pk=account.pk).update(**state)


def note_failure(account: MailAccount, cause: Cause) -> None:
    """Each failure in a row doubles the pause before the next try."""
    unrevised = MailAccount.objects.filter(pk=account.pk, revision=account.revision)
    failures = unrevised.values_list("failures_in_a_row", flat=True).first() or 0
    is_refusal = cause in (Cause.PASSWORD, Cause.OAUTH)
    first, longest = (
        (FIRST_PAUSE_AFTER_REFUSAL, LONGEST_PAUSE_AFTER_REFUSAL)
        if is_refusal
        else (FIRST_PAUSE, LONGEST_PAUSE)
    )
    pause = min(first * 2 ** min(failures, 20), longest)
    unrevised.update(failure=cause, failures_in_a_row=failures + 1, retry_at=timezone.now() + pause)


def _revise(account: MailAccount, **changes: object) -> None:
    MailAccount.objects.filter(pk=account.pk).update(**changes, revision=F("revision") + 1, retry_at=None)
    account.refresh_from_db()
