"""An account's OAuth2 tokens: encrypted like passwords, and refreshed by one process at a time."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from mailfilter.imap import oauth
from mailfilter.imap.errors import Cause, ImapFailure
from mailfilter.models import MailAccount

from . import passwords

MARGIN_SECONDS = 60
CLAIM = timedelta(seconds=4 * oauth.TIMEOUT_SECONDS)
"""How long others wait for a process that began a refresh, and may have died."""


def provider_named(key: str) -> oauth.Provider:
    if key not in settings.OAUTH_PROVIDERS:
        raise ImapFailure(Cause.APP)
    return settings.OAUTH_PROVIDERS[key]


def encrypt(tokens: oauth.Tokens) -> str:
    return passwords.encrypt(json.dumps(asdict(tokens)))


def decrypt(encrypted: str) -> oauth.Tokens:
    try:
        return oauth.Tokens(**json.loads(passwords.decrypt(encrypted)))
    except ImapFailure:
        raise ImapFailure(Cause.SIGNED_OUT) from None


def access_token(account: MailAccount, before_waiting: Callable[[], None] = lambda: None) -> str:
    """A refresh token may be good only once, so the right to use it is claimed first.

    The claim is a column, not a lock, so that no transaction waits on the provider.
    """
    # After a restore, the id alone may be someone else's account.
    row = MailAccount.objects.filter(pk=account.pk, created_at=account.created_at)
    while True:
        stored = row.values_list("encrypted_tokens", flat=True).first() or ""
        tokens = decrypt(stored)
        if tokens.expires_at > time.time() + MARGIN_SECONDS:
            return tokens.access
        # If the user signs in again meanwhile, their new tokens stay.
        unchanged, now = row.filter(encrypted_tokens=stored), timezone.now()
        unclaimed = unchanged.filter(Q(refreshing_until=None) | Q(refreshing_until__lt=now))
        if unclaimed.update(refreshing_until=now + CLAIM):
            break
        before_waiting()
        time.sleep(0.2)
    try:
        before_waiting()
        tokens = oauth.refresh(provider_named(account.provider), tokens)
        unchanged.update(encrypted_tokens=encrypt(tokens))
    finally:
        row.filter(refreshing_until=now + CLAIM).update(refreshing_until=None)
    return tokens.access


def expire(account: MailAccount) -> None:
    """The server refused the access token. A refresh will tell whether the user has revoked it."""
    row = MailAccount.objects.filter(pk=account.pk, refreshing_until=None)
    stored = row.values_list("encrypted_tokens", flat=True).first() or ""
    with suppress(ImapFailure):
        expired = encrypt(replace(decrypt(stored), expires_at=0))
        row.filter(encrypted_tokens=stored).update(encrypted_tokens=expired)
