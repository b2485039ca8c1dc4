"""Mail accounts' passwords at rest."""

from mailfilter.imap.errors import Cause, ImapFailure

from ..core import encryption

encrypt = encryption.encrypt


def decrypt(encrypted: str) -> str:
    try:
        return encryption.decrypt(encrypted)
    except encryption.KeyChanged:
        raise ImapFailure(Cause.KEY_CHANGED) from None
