"""A ceiling on the connections that a user asks for, so that the site is no tool against other servers."""

from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.models import Profile

from .errors import Refused

MAX_TRIES = 20
PERIOD = timedelta(minutes=10)


def count_try(owner_id: int) -> None:
    """Counted in the database, so that it holds across processes."""
    profile, now = Profile.objects.filter(pk=owner_id), timezone.now()
    profile.filter(Q(connection_tries_since=None) | Q(connection_tries_since__lte=now - PERIOD)).update(
        connection_tries=0, connection_tries_since=now
    )
    if not profile.filter(connection_tries__lt=MAX_TRIES).update(connection_tries=F("connection_tries") + 1):
        raise Refused(_("That is too many tries to connect. Wait ten minutes, then try again."))
