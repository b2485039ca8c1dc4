"""Counts each user's API requests, over all web processes.

A process reports to the database after each hundredth of the limit. So few requests pay for a write, and
each further process lets at most two hundredths more through.
"""

import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from django.conf import settings
from django.db import OperationalError, transaction
from django.db.models import Case, F, IntegerField, When
from django.db.models.functions import Greatest

from mailfilter.models import Profile

REPORTS = 100
_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class _Counts:
    """Of one minute, by user."""

    here: Counter[int] = field(default_factory=Counter)
    elsewhere: Counter[int] = field(default_factory=Counter)


def count_request(owner_id: int, minute: int) -> bool:
    """False if it is past the limit."""
    limit: int = settings.API_REQUESTS_A_MINUTE
    share = max(limit // REPORTS, 1)
    with _lock:
        counts = _counts_in(minute)
        counts.here[owner_id] += 1
        own = counts.here[owner_id]
    if own % share == 0 and own + counts.elsewhere[owner_id] <= limit:
        # A database that takes no writes can still judge mail.
        with suppress(OperationalError):
            counts.elsewhere[owner_id] = max(_report(owner_id, minute, share) - own, 0)
    return own + counts.elsewhere[owner_id] <= limit


@lru_cache(maxsize=1)
def _counts_in(minute: int) -> _Counts:
    return _Counts()


@transaction.atomic
def _report(owner_id: int, minute: int, number: int) -> int:
    """Returns the sum of all reports. One from a clock that is behind counts for the later minute."""
    profile = Profile.objects.filter(pk=owner_id)
    earlier = Case(
        When(requests_minute__lt=minute, then=0), default=F("requests"), output_field=IntegerField()
    )
    profile.update(requests=earlier + number, requests_minute=Greatest("requests_minute", minute))
    return profile.values_list("requests", flat=True).get()
