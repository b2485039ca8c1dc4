"""Mail accounts' passwords at rest, under a key made from the site's secret key."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from mailfilter.imap.errors import Cause, ImapFailure


def encrypt(password: str) -> str:
    return _cipher().encrypt(password.encode()).decode()


def decrypt(encrypted: str) -> str:
    try:
        return _cipher().decrypt(encrypted).decode()
    except InvalidToken:
        raise ImapFailure(Cause.KEY_CHANGED) from None


def _cipher() -> Fernet:
    key = salted_hmac("mailfilter.passwords", "key", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
