"""Mailing password links where that is wanted and possible. Staff pass on the others."""

import logging

from django.contrib.auth.models import User

from ..core.errors import Refused
from . import site_mail
from .staffing import PasswordKey

FAILURES_IN_A_ROW = 3
"""After these the server is taken to be down, as each further try could wait for a timeout."""

_log = logging.getLogger(__name__)


def mailing_address(user: User) -> str:
    """Where a link would go, or nothing if none can be sent."""
    return site_mail.address_of(user) if site_mail.can_send() else ""


class Inviter:
    def __init__(self, by_mail: bool) -> None:
        self.has_failed = False
        self._by_mail = by_mail
        self._failures = 0

    def send(self, user: User, key: PasswordKey, *, is_invitation: bool = True) -> bool:
        """A disabled user is sent none, since it would not work."""
        is_wanted = self._by_mail and user.is_active and mailing_address(user)
        if not is_wanted or self._failures == FAILURES_IN_A_ROW:
            return False
        try:
            site_mail.send_password_link(user, key, is_invitation=is_invitation)
        except Refused as refusal:
            _log.warning("The password link for user %s was not sent: %s", user.pk, refusal)
            self.has_failed = True
            self._failures += 1
            return False
        self._failures = 0
        return True
