"""Finds the addresses of a mail server that a user may connect to."""

from collections.abc import Sequence

from mailfilter.networks import Network, NotPermitted, resolve

from .errors import Cause, ImapFailure


def permitted_addresses(host: str, allowed: Sequence[Network]) -> list[str]:
    try:
        return resolve(host, allowed)
    except NotPermitted:
        raise ImapFailure(Cause.PRIVATE_ADDRESS) from None
    except (OSError, ValueError):
        raise ImapFailure(Cause.NO_SUCH_HOST) from None
