"""The settings for sending mail, from one URL."""

from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}


def smtp_settings(url: str, site_url: str) -> dict[str, Any]:
    if not url:
        return {}
    try:
        parts = urlsplit(url)
        port = parts.port or _PORTS[parts.scheme]
    except (KeyError, ValueError):
        parts, port = urlsplit(""), 0
    # The URL is not repeated, as it may hold a password.
    if parts.scheme not in _PORTS or not parts.hostname:
        raise ImproperlyConfigured(
            "MAILFILTER_SMTP_URL must look like smtp://localhost, smtps://user:password@host or "
            "smtp+starttls://user:password@host, with special characters percent-encoded."
        )
    if not site_url:
        raise ImproperlyConfigured("MAILFILTER_SMTP_URL needs MAILFILTER_URL, for the links in the mail.")
    return {
        "EMAIL_HOST": parts.hostname,
        "EMAIL_PORT": port,
        "EMAIL_HOST_USER": unquote(parts.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(parts.password or ""),
        "EMAIL_USE_SSL": parts.scheme == "smtps",
        "EMAIL_USE_TLS": parts.scheme == "smtp+starttls",
        "EMAIL_TIMEOUT": 20,
    }
