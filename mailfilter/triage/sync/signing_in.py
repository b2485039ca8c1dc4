"""Sign in with Google or Microsoft, from the first step to a connected account."""

import json
import secrets
import time
from dataclasses import asdict, dataclass, field, replace

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from mailfilter.imap import oauth
from mailfilter.imap.errors import Cause, ImapFailure
from mailfilter.models import MailAccount

from ..core.errors import Refused
from ..core.rate_limits import count_connection_try
from . import mail_accounts, oauth_tokens, passwords

REDIRECT_SECONDS = 15 * 60


@dataclass(frozen=True, slots=True)
class SignIn:
    """One that has begun. The door keeps it, sealed, until the user has answered the provider."""

    provider: str
    address: str
    url: str
    """Where the user goes."""
    secret: str = field(repr=False)
    """PKCE's verifier, or the device code."""
    expires_at: float
    state: str = ""
    back_to: str = ""
    user_code: str = ""
    """Only in the device flow."""
    interval: int = 0
    asked_at: float = 0

    def sealed(self) -> str:
        return passwords.encrypt(json.dumps(asdict(self)))


def unseal(sealed: str) -> SignIn:
    try:
        sign_in = SignIn(**json.loads(passwords.decrypt(sealed)))
    except ImapFailure:
        raise _lapsed() from None
    if sign_in.expires_at < time.time():
        raise _lapsed()
    return sign_in


def begin(owner: User, provider_key: str, address: str, back_to: str) -> SignIn:
    provider, now = oauth_tokens.provider_named(provider_key), time.time()
    count_connection_try(owner.pk)
    if provider.uses_device_flow:
        code = oauth.request_device_code(provider)
        begun = SignIn(provider.key, address, code.url, code.secret, now + code.lasts_seconds)
        return replace(begun, user_code=code.user_code, interval=code.interval, asked_at=now)
    state, verifier = secrets.token_urlsafe(32), secrets.token_urlsafe(64)
    url = oauth.authorization_url(provider, address, back_to, state, verifier)
    return SignIn(provider.key, address, url, verifier, now + REDIRECT_SECONDS, state, back_to)


def finish(owner: User, sign_in: SignIn, state: str, code: str) -> tuple[MailAccount, bool]:
    """With what the browser brought back. Returns the account, and whether it is new."""
    if not (code and sign_in.state and constant_time_compare(state, sign_in.state)):
        raise _lapsed()
    provider = oauth_tokens.provider_named(sign_in.provider)
    try:
        granted = oauth.redeem_code(provider, code, sign_in.back_to, sign_in.secret)
    except ImapFailure as failure:
        raise _lapsed() if failure.cause == Cause.SIGNED_OUT else failure from None
    return _connect(owner, provider, sign_in.address, granted)


def poll(owner: User, sign_in: SignIn) -> tuple[MailAccount, bool] | SignIn:
    """As `finish`, for the device flow. Until the user has answered, returns the sign-in to keep."""
    if not sign_in.user_code:
        raise _lapsed()
    if time.time() < sign_in.asked_at + sign_in.interval:
        return sign_in
    provider = oauth_tokens.provider_named(sign_in.provider)
    try:
        granted = oauth.redeem_device_code(provider, sign_in.secret)
    except oauth.NotYet as answer:
        return replace(sign_in, asked_at=time.time(), interval=sign_in.interval + answer.slower_by)
    except ImapFailure as failure:
        if failure.cause == Cause.UNAVAILABLE:
            return replace(sign_in, asked_at=time.time(), interval=sign_in.interval * 2)
        raise _lapsed() if failure.cause == Cause.SIGNED_OUT else failure from None
    return _connect(owner, provider, sign_in.address, granted)


def _connect(
    owner: User, provider: oauth.Provider, address: str, granted: oauth.Tokens
) -> tuple[MailAccount, bool]:
    """A mailbox that is connected already, by password too, keeps all but its way of signing in."""
    server = {"host": provider.imap_host, "port": provider.imap_port, "uses_starttls": False}
    access = {"provider": provider.key, "encrypted_tokens": oauth_tokens.encrypt(granted), **server}
    account = MailAccount(owner=owner, username=address, awaits_roles=True, **access)
    at_provider = owner.mail_accounts.filter(Q(provider=provider.key) | Q(host=provider.imap_host))
    known = mail_accounts.find_by_username(at_provider.order_by("-provider", "pk"), address)
    if known is None:
        mail_accounts.add_account(account, granted.access)
        return account, True
    # This also proves that the user signed in as this address, and not as another of theirs.
    mail_accounts.check_connection(account, granted.access)
    mail_accounts.change_access(known, **access, encrypted_password="", refreshing_until=None)
    return known, False


def _lapsed() -> Refused:
    return Refused(_("The sign-in was declined or has expired, so nothing has changed. Start it again."))
