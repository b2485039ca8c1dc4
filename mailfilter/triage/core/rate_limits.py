"""Ceilings on how often a user may do something, counted over all processes.

A process adds its count to the database after each hundredth of the limit. So a low limit is exact, and
under a high one few requests pay for a write: each further process lets at most two hundredths more through.
"""

import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from django.db import OperationalError, transaction
from django.db.models import Case, F, IntegerField, When
from django.db.models.functions import Greatest
from django.utils.translation import gettext as _

from mailfilter.models import Profile

from .errors import Refused

WRITES_A_PERIOD = 100
MAX_CONNECTION_TRIES = 20
_lock = threading.Lock()


@dataclass
class RateLimit:
    count_field: str
    period_field: str
    """The two fields of `Profile` that hold the count, and the number of the period that it is for."""
    seconds: int
    _period: int = 0
    _here: Counter[int] = field(default_factory=Counter)
    _elsewhere: Counter[int] = field(default_factory=Counter)

    def allows(self, owner_id: int, limit: int) -> bool:
        """Count one more, and say whether it is within the limit."""
        period, step = int(time.time() // self.seconds), max(limit // WRITES_A_PERIOD, 1)
        with _lock:
            if period != self._period:
                self.start_period(period)
            here, elsewhere = self._here, self._elsewhere
            here[owner_id] += 1
            own = here[owner_id]
        if own % step == 0 and own + elsewhere[owner_id] <= limit:
            # A database that takes no writes can still judge mail.
            with suppress(OperationalError):
                elsewhere[owner_id] = max(self._add(owner_id, period, step) - own, 0)
        return own + elsewhere[owner_id] <= limit

    def start_period(self, period: int) -> None:
        self._period, self._here, self._elsewhere = period, Counter(), Counter()

    def seconds_left(self) -> float:
        return self.seconds - time.time() % self.seconds

    @transaction.atomic
    def _add(self, owner_id: int, period: int, number: int) -> int:
        """Returns the new total. A process whose clock is behind counts for the later period."""
        profile = Profile.objects.filter(pk=owner_id)
        is_over = When(**{f"{self.period_field}__lt": period}, then=0)
        total = Case(is_over, default=F(self.count_field), output_field=IntegerField()) + number
        profile.update(**{self.count_field: total, self.period_field: Greatest(self.period_field, period)})
        return int(profile.values_list(self.count_field, flat=True).get())


API_REQUESTS = RateLimit("requests", "requests_minute", seconds=60)
CONNECTION_TRIES = RateLimit("connection_tries", "connection_tries_period", seconds=600)


def count_connection_try(owner_id: int) -> None:
    """So that the site is no tool against other servers."""
    if not CONNECTION_TRIES.allows(owner_id, MAX_CONNECTION_TRIES):
        raise Refused(_("That is too many tries to connect. Wait ten minutes, then try again."))
