"""The shared model as one user may see it: without their own part, and with the largest scaled down."""

import json
from collections.abc import Collection
from typing import NamedTuple

from django.db import connection

from mailfilter import policy
from mailfilter.bayes import Adviser
from mailfilter.bayes.advisers import COLLEAGUES, FEWEST_USERS, Row, scale_of_largest
from mailfilter.models import SharedCount, SharedModel, SharedPart, Sharer
from mailfilter.models.lookups import among

SUMS = ("spam_labels", "ham_labels", "spam_total", "ham_total")
# Plain SQL, as every delivery runs these.
COLUMNS = ", ".join(
    ["site.version", "site.largest", *(f"site.{one} - COALESCE(sharer.{one}, 0)" for one in SUMS)]
)
JOINS = (
    f"LEFT JOIN {SharedModel._meta.db_table} site ON site.is_on "
    f"LEFT JOIN {Sharer._meta.db_table} sharer ON sharer.owner_id = %s"
)
"""With `COLUMNS`, these add to a query what `SharedState.of` needs."""
# The user's own part does not count towards showing a token, or teaching it would tell who else has it.
_ROWS = f"""
    SELECT site.token,
        site.spam - COALESCE(own.spam, 0) - %s * COALESCE(largest.spam, 0),
        site.ham - COALESCE(own.ham, 0) - %s * COALESCE(largest.ham, 0)
    FROM {SharedCount._meta.db_table} site
    LEFT JOIN {SharedPart._meta.db_table} own ON own.owner_id = %s AND own.token = site.token
    LEFT JOIN {SharedPart._meta.db_table} largest ON largest.owner_id = %s AND largest.token = site.token
    WHERE site.users >= {FEWEST_USERS} AND site.spam > 0 AND site.spam > COALESCE(own.spam, 0)
        AND (own.token IS NULL OR site.users > {FEWEST_USERS})
"""


class SharedState(NamedTuple):
    owner_id: int
    version: int
    labels: int
    spam_total: float
    ham_total: float
    largest_id: int
    cut: float
    """The share of the largest colleague's counts that is left out."""

    @classmethod
    def of(cls, owner_id: int, version: int | None, largest: str, *sums: int) -> "SharedState | None":
        """None if it is off, or if colleagues have taught too little."""
        if version is None:
            return None
        spam_labels, ham_labels, spam_total, ham_total = sums
        others = [one for one in json.loads(largest) if one[0] != owner_id]
        labels = min(spam_labels, ham_labels)
        if len(others) < FEWEST_USERS or labels < policy.LABELS_NEEDED:
            return None
        largest_id, _size, spam, ham = others[0]
        cut = 1 - scale_of_largest([size for _id, size, *_totals in others])
        return cls(owner_id, version, labels, spam_total - cut * spam, ham_total - cut * ham, largest_id, cut)

    def adviser(self, tokens: Collection[str] | None) -> Adviser:
        """With the rows of `tokens`, or with all of them."""
        return Adviser.of(COLLEAGUES, self.labels, self._rows(tokens), self.spam_total, self.ham_total)

    def _rows(self, tokens: Collection[str] | None) -> list[Row]:
        if tokens is not None and not tokens:
            return []
        values = [self.cut, self.cut, self.owner_id, self.largest_id]
        with connection.cursor() as cursor:
            if tokens is None:
                cursor.execute(_ROWS, values)
            else:
                condition, listed = among("site.token", tokens, connection.vendor)
                cursor.execute(f"{_ROWS} AND {condition}", [*values, listed])
            return [(token, float(spam), float(ham)) for token, spam, ham in cursor.fetchall()]


def shared_state(owner_id: int) -> SharedState | None:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {COLUMNS} FROM (SELECT 1) anyone {JOINS}", [owner_id])
        return SharedState.of(owner_id, *cursor.fetchone())


def is_on() -> bool:
    return SharedModel.objects.filter(is_on=True).exists()
