"""Mail accounts' passwords at rest, under a key made from the site's secret key."""

import base64
from typing import TYPE_CHECKING

from django.utils.crypto import salted_hmac

from mailfilter.imap.errors import Cause, ImapFailure

# Imported on first use: it takes 7 MB, and a site with no mail accounts never needs it.
if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def encrypt(password: str) -> str:
    return _cipher().encrypt(password.encode()).decode()


def decrypt(encrypted: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(encrypted).decode()
    except InvalidToken:
        raise ImapFailure(Cause.KEY_CHANGED) from None


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    key = salted_hmac("mailfilter.passwords", "key", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
