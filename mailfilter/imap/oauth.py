"""Getting tokens from a provider: by code with PKCE (RFC 7636), by device code (RFC 8628), or by refresh."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from .errors import Cause, ImapFailure

TIMEOUT_SECONDS = 15
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_CAUSES = {
    **dict.fromkeys(("invalid_grant", "interaction_required", "consent_required"), Cause.SIGNED_OUT),
    **dict.fromkeys(("access_denied", "authorization_declined", "expired_token"), Cause.SIGNED_OUT),
    **dict.fromkeys(("invalid_client", "unauthorized_client", "deleted_client"), Cause.APP),
    **dict.fromkeys(("invalid_scope", "invalid_request", "redirect_uri_mismatch"), Cause.APP),
}


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    client_id: str
    client_secret: str = field(repr=False)
    scope: str
    imap_host: str
    imap_port: int
    authorize_url: str
    token_url: str
    device_url: str
    options: Mapping[str, str]
    """Further parameters of the authorisation request."""

    @property
    def key(self) -> str:
        return self.name.lower()

    @property
    def origin(self) -> str:
        parts = urlsplit(self.authorize_url)
        return f"{parts.scheme}://{parts.netloc}"

    @property
    def uses_device_flow(self) -> bool:
        return not self.client_secret


@dataclass(frozen=True, slots=True)
class Tokens:
    access: str = field(repr=False)
    refresh: str = field(repr=False)
    expires_at: float


@dataclass(frozen=True, slots=True)
class DeviceCode:
    secret: str = field(repr=False)
    user_code: str
    url: str
    interval: int
    lasts_seconds: int


class NotYet(Exception):
    """The user has yet to enter the device code."""

    def __init__(self, slower_by: int) -> None:
        self.slower_by = slower_by


def authorization_url(provider: Provider, address: str, back_to: str, state: str, verifier: str) -> str:
    with _client(provider) as client:
        url, _state = client.create_authorization_url(
            provider.authorize_url,
            state,
            verifier,
            redirect_uri=back_to,
            login_hint=address,
            **provider.options,
        )
    return str(url)


def redeem_code(provider: Provider, code: str, back_to: str, verifier: str) -> Tokens:
    return _fetch(provider, "authorization_code", code=code, redirect_uri=back_to, code_verifier=verifier)


def request_device_code(provider: Provider) -> DeviceCode:
    with _client(provider) as client:
        asked = {"client_id": provider.client_id, "scope": provider.scope}
        reply = client.post(provider.device_url, asked, withhold_token=True).json()
        if "error" in reply:
            raise _failure(reply["error"])
        if urlsplit(url := reply["verification_uri"]).scheme not in ("https", "http"):
            raise ImapFailure(Cause.UNAVAILABLE)
        interval = max(int(reply.get("interval", 5)), 1)
        return DeviceCode(reply["device_code"], reply["user_code"], url, interval, int(reply["expires_in"]))


def redeem_device_code(provider: Provider, secret: str) -> Tokens:
    """Raises `NotYet` until the user has answered."""
    return _fetch(provider, _DEVICE_GRANT, device_code=secret)


def refresh(provider: Provider, tokens: Tokens) -> Tokens:
    """Microsoft gives a new refresh token each time, and Google none."""
    with _client(provider) as client:
        return _tokens(client.refresh_token(provider.token_url, tokens.refresh), tokens.refresh)


def _fetch(provider: Provider, grant: str, **proof: str) -> Tokens:
    with _client(provider) as client:
        return _tokens(client.fetch_token(provider.token_url, grant_type=grant, **proof))


def _tokens(reply: Mapping[str, Any], earlier_refresh: str = "") -> Tokens:
    if not (refresh_token := reply.get("refresh_token") or earlier_refresh):
        raise ImapFailure(Cause.APP)
    return Tokens(reply["access_token"], refresh_token, time.time() + int(reply.get("expires_in", 3600)))


@contextmanager
def _client(provider: Provider) -> Iterator[Any]:
    # The settings import this module, so every process would otherwise load these.
    from authlib.integrations.base_client import OAuthError
    from authlib.integrations.requests_client import OAuth2Session

    try:
        with OAuth2Session(
            provider.client_id,
            provider.client_secret or None,
            "client_secret_post" if provider.client_secret else "none",
            scope=provider.scope,
            code_challenge_method="S256",
            default_timeout=TIMEOUT_SECONDS,
        ) as client:
            # A redirect could carry the secret and the tokens elsewhere.
            client.max_redirects = 0
            yield client
    except OAuthError as error:
        raise _failure(str(error.error)) from None
    except (OSError, ValueError, KeyError, TypeError):
        raise ImapFailure(Cause.UNAVAILABLE) from None


def _failure(error: str) -> Exception:
    if error in ("authorization_pending", "slow_down"):
        return NotYet(5 if error == "slow_down" else 0)
    return ImapFailure(_CAUSES.get(error, Cause.UNAVAILABLE))
