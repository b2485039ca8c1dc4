"""The apps that the admin has registered with Google and Microsoft."""

import re

from django.core.exceptions import ImproperlyConfigured

from mailfilter.imap.oauth import Provider

from . import environment as env


def providers() -> dict[str, Provider]:
    """Those that have a client id."""
    tenant = env.text("MAILFILTER_MICROSOFT_TENANT", "common")
    microsoft = f"https://login.microsoftonline.com/{tenant}/oauth2/v2.0"
    known = [
        _provider(
            "Google",
            scope="https://mail.google.com/",
            imap="imap.gmail.com:993",
            authorize="https://accounts.google.com/o/oauth2/v2/auth",
            token="https://oauth2.googleapis.com/token",
            # Without both, Google gives no refresh token on a second sign-in.
            options={"access_type": "offline", "prompt": "consent"},
        ),
        _provider(
            "Microsoft",
            scope="https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
            imap="outlook.office365.com:993",
            authorize=f"{microsoft}/authorize",
            token=f"{microsoft}/token",
            device=f"{microsoft}/devicecode",
            options={},
        ),
    ]
    return {provider.key: provider for provider in known if provider.client_id}


def _provider(
    name: str, *, scope: str, imap: str, authorize: str, token: str, options: dict[str, str], device: str = ""
) -> Provider:
    prefix = f"MAILFILTER_{name.upper()}"
    client_id, secret = env.text(f"{prefix}_CLIENT_ID"), env.text(f"{prefix}_CLIENT_SECRET")
    if client_id and not (secret or device):
        raise ImproperlyConfigured(f"{prefix}_CLIENT_ID needs {prefix}_CLIENT_SECRET too.")
    server = re.fullmatch(r"([\w.-]+):([0-9]{1,5})", env.text(f"{prefix}_IMAP", imap))
    if not server:
        raise ImproperlyConfigured(f"{prefix}_IMAP must look like {imap}.")
    return Provider(
        name=name,
        client_id=client_id,
        client_secret=secret,
        scope=scope,
        imap_host=server[1].lower(),
        imap_port=int(server[2]),
        authorize_url=env.secure_url(f"{prefix}_AUTHORIZE_URL", authorize),
        token_url=env.secure_url(f"{prefix}_TOKEN_URL", token),
        device_url=device and env.secure_url(f"{prefix}_DEVICE_URL", device),
        options=options,
    )
