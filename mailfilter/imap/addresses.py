"""Finds the addresses of a mail server that a user may connect to."""

from collections.abc import Sequence

from .errors import Cause, ImapFailure
from .networks import Network, NotPermitted, resolve


def permitted_addresses(host: str, allowed: Sequence[Network]) -> list[str]:
    try:
        return resolve(host, allowed)
    except NotPermitted:
        raise ImapFailure(Cause.PRIVATE_ADDRESS) from None
    except (OSError, ValueError):
        raise ImapFailure(Cause.NO_SUCH_HOST) from None
