"""Secrets at rest, under a key made from the site's secret key."""

import base64
from typing import TYPE_CHECKING

from django.utils.crypto import salted_hmac

# Imported on first use: it takes 7 MB, and a site that keeps no secrets never needs it.
if TYPE_CHECKING:
    from cryptography.fernet import Fernet


class KeyChanged(Exception):
    """The secret was stored under another secret key."""


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def decrypt(encrypted: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(encrypted).decode()
    except InvalidToken:
        raise KeyChanged from None


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    key = salted_hmac("mailfilter.passwords", "key", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
