"""Setting up a mailbox on an IMAP server, and keeping note of how its syncing goes."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.imap.connection import Login, session
from mailfilter.imap.errors import Cause
from mailfilter.imap.folders import Listing, Role, list_folders
from mailfilter.imap.networks import ANYWHERE
from mailfilter.models import MailAccount

from ..core.errors import Refused
from ..core.locks import lock_mail
from ..core.rate_limits import count_connection_try
from . import first_sync, oauth_tokens, passwords
from .remote_folders import note_folders
from .revisions import revise

MAX_ACCOUNTS = 10
TEST_SECONDS = 15
USUAL_PORTS = (143, 993)
FIRST_PAUSE = timedelta(seconds=2)
LONGEST_PAUSE = timedelta(minutes=15)
# Providers lock an account that keeps trying a wrong password, or keeps asking when throttled.
FIRST_PAUSE_AFTER_REFUSAL = timedelta(minutes=5)
LONGEST_PAUSE_AFTER_REFUSAL = timedelta(hours=6)


def login_for(
    account: MailAccount, password: str = "", before_waiting: Callable[[], None] = lambda: None
) -> Login:
    """With the stored password or token, unless another is given. A token may be refreshed on the way."""
    if account.provider:
        # From the settings and never from the row, so that a token goes to its provider alone.
        provider = oauth_tokens.provider_named(account.provider)
        server = provider.imap_host, provider.imap_port, False
        password = password or oauth_tokens.access_token(account, before_waiting)
    else:
        server = account.host, account.port, account.uses_starttls
        password = password or passwords.decrypt(account.encrypted_password)
    networks = ANYWHERE if account.owner.is_superuser else settings.IMAP_ALLOWED_NETWORKS
    return Login(*server, account.username, password, networks, settings.IMAP_CA_FILE, bool(account.provider))


def check_connection(account: MailAccount, password: str = "") -> Listing:
    """The server's folders. The account need not be saved. Raises `ImapFailure`, or `Refused`."""
    count_connection_try(account.owner_id)
    with session(login_for(account, password), TEST_SECONDS) as client:
        return list_folders(client)


def add_account(account: MailAccount, password: str) -> None:
    """Save a new account if it can sign in. It begins by only watching."""
    folders = check_connection(account, password)
    with transaction.atomic():
        lock_mail(account.owner_id)
        others = MailAccount.objects.filter(owner_id=account.owner_id)
        _refuse_twin(account)
        if others.count() >= MAX_ACCOUNTS:
            raise Refused(_("The limit is %(limit)s mail accounts.") % {"limit": MAX_ACCOUNTS})
        account.encrypted_password = "" if account.provider else passwords.encrypt(password)
        account.is_moving = False
        account.save()
        note_folders(account, folders)
        account.remote_folders.filter(role__in=[Role.INBOX, Role.JUNK]).update(needs_learning=True)


def change_password(account: MailAccount, password: str) -> None:
    change_server(account, account, password)


def change_server(account: MailAccount, wanted: MailAccount, password: str = "") -> None:
    """Take the host, port, encryption and user name of `wanted`, if they sign in. All else stays."""
    if account.provider:
        raise Refused(_("This account signs in through its provider, so it has no details to change."))
    if wanted.host != account.host and not password:
        raise Refused(_("Enter the password too. The saved one is never sent to another server."))
    password = password or passwords.decrypt(account.encrypted_password)
    folders = check_connection(wanted, password)
    details = {name: getattr(wanted, name) for name in ("host", "port", "uses_starttls", "username")}
    with transaction.atomic():
        lock_mail(account.owner_id)
        if _mailbox_of(wanted) != _mailbox_of(account):
            _refuse_twin(wanted, besides=account)
            # The next session starts over. One that is still running would write over a reset made here.
            details["is_another_mailbox"] = True
            if account.awaits_roles:
                note_folders(account, folders)
        change_access(account, **details, encrypted_password=passwords.encrypt(password))


def change_access(account: MailAccount, **details: object) -> None:
    """Store details that have just signed in."""
    revise(account, **details, failure="", alert="", failures_in_a_row=0)


def find_by_username(accounts: Iterable[MailAccount], username: str) -> MailAccount | None:
    """Whatever the case. SQLite would compare only ASCII so."""
    return next((one for one in accounts if one.username.casefold() == username.casefold()), None)


def _mailbox_of(account: MailAccount) -> tuple[str, int, str]:
    """The two usual ports lead to the same mailboxes."""
    return (
        account.host.lower(),
        0 if account.port in USUAL_PORTS else account.port,
        account.username.casefold(),
    )


def _refuse_twin(account: MailAccount, besides: MailAccount | None = None) -> None:
    others = MailAccount.objects.filter(owner_id=account.owner_id)
    if any(one != besides and _mailbox_of(one) == _mailbox_of(account) for one in others):
        raise Refused(_("This account is connected already."))


def set_moving(account: MailAccount, is_moving: bool) -> None:
    """Turning it on also makes the moves that were held back while it watched."""
    revise(account, is_moving=is_moving)


def retry_now(account: MailAccount) -> None:
    revise(account)


def remove_account(account: MailAccount) -> None:
    """The mail stays, both here and on the server."""
    first_sync.remember_unlabelled(account)
    account.delete()


def note_success(account: MailAccount) -> None:
    state = {"last_synced_at": timezone.now(), "failure": "", "failures_in_a_row": 0, "retry_at": None}
    MailAccount.objects.filter(pk=account.pk).update(**state, alert="")


def note_failure(account: MailAccount, cause: Cause, alert: str = "", wait: timedelta | None = None) -> None:
    """Each failure in a row doubles the pause before the next try. It is at least the server's `wait`."""
    unrevised = MailAccount.objects.filter(pk=account.pk, revision=account.revision)
    failures = unrevised.values_list("failures_in_a_row", flat=True).first() or 0
    if cause == Cause.TOKEN:
        oauth_tokens.expire(account)
    is_refusal = cause in (Cause.PASSWORD, Cause.OAUTH, Cause.SIGNED_OUT) or (
        cause == Cause.THROTTLED and not wait
    )
    first, longest = (
        (FIRST_PAUSE_AFTER_REFUSAL, LONGEST_PAUSE_AFTER_REFUSAL)
        if is_refusal
        else (FIRST_PAUSE, LONGEST_PAUSE)
    )
    pause = max(min(first * 2 ** min(failures, 20), longest), wait or first)
    unrevised.update(
        failure=cause, alert=alert, failures_in_a_row=failures + 1, retry_at=timezone.now() + pause
    )
