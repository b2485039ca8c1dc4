"""Issuing and checking API tokens. A token is long and random, so a fast hash protects it."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.models import ApiToken, TokenScope

from ..core.errors import Refused

LONGEST_NAME = 100
MOST_DAYS = 3650
PAUSED_AFTER = timedelta(days=30)
"""Without a sign-in, for someone who has no password here: they may have left the organisation."""

# Writing on every request would make each read wait for SQLite's writer.
LAST_USE_PRECISION = timedelta(hours=1)

# Plain SQL, because it runs for every request and the ORM takes longer to build it than to run it.
_TOKEN_BY_DIGEST = (
    "SELECT token.*, account.password LIKE '!%%' AND account.last_login < %s AS is_owner_away "
    f"FROM {ApiToken._meta.db_table} token "
    f"JOIN {User._meta.db_table} account ON account.id = token.owner_id "
    "WHERE token.digest = %s AND account.is_active"
)


def issue_token(owner: User, name: str, scope: str = TokenScope.WRITE, days: int | None = None) -> str:
    """Return the new secret, which cannot be shown again. Without `days`, it never expires."""
    if not name.strip() or len(name) > LONGEST_NAME or "\0" in name:
        raise Refused(_("A token’s name needs 1 to %(limit)s characters.") % {"limit": LONGEST_NAME})
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise Refused(_("A token can last from 1 to %(limit)s days.") % {"limit": MOST_DAYS})
    secret = f"mf_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(
        owner=owner,
        name=name,
        prefix=secret[:8],
        digest=_digest(secret),
        scopes=TokenScope.values[: TokenScope.values.index(scope) + 1],
        expires_at=timezone.now() + timedelta(days=days) if days else None,
    )
    return secret


def revoke_token(owner: User, token_id: int) -> bool:
    return ApiToken.objects.filter(owner=owner, pk=token_id).delete()[0] > 0


def revoke_tokens(owner: User) -> None:
    ApiToken.objects.filter(owner=owner).delete()


def find_token(secret: str) -> ApiToken | None:
    """The token with this secret, and its owner, unless it is revoked or expired or its owner is disabled.

    Raises `Refused` while it is paused.
    """
    now = timezone.now()
    found = ApiToken.objects.raw(_TOKEN_BY_DIGEST, [now - PAUSED_AFTER, _digest(secret)])
    if not found or found[0].has_expired:
        return None
    is_owner_away = found[0].is_owner_away  # type: ignore[attr-defined]
    if is_owner_away and (settings.OIDC_PROVIDER or settings.LDAP_DIRECTORY):
        raise Refused("This API token is paused until its owner signs in to the site again.")
    token: ApiToken = found[0]
    # The owner's other fields are deferred: they are read if they are asked for.
    token.owner = User.from_db(found.db, ["id"], [token.owner_id])
    if token.last_used_at is None or now - token.last_used_at > LAST_USE_PRECISION:
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
