"""Counts that somebody else taught, which speak for a user until the user has taught enough."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import repeat

import numpy as np

from . import kinds
from .base import Floats

COLLEAGUES = "colleagues"
STARTER = "starter"

FEWEST_USERS = 2
"""That must have counted a token, one of them as spam, before it has a say with anyone else."""
SMOOTHING = 0.2
CAUTION = 0.015
"""Taken off every ratio, since the words that only one person's good mail has are missing."""
SHRINKAGE = 2.0
MAJORITY = 3
LARGEST_SAY = 0.75
LEAST_SHARE = 0.2
HALF_WAY_LABELS = 30
EXPERIENCE = 5
"""An adviser gets its full share only with this many times the user's labels."""

Row = tuple[str, float, float]
"""A token, with its counts in spam and in good mail."""


def scale_of_largest(sizes: Sequence[int]) -> float:
    """From the sums of the largest colleagues' counts, largest first.

    Beside a `MAJORITY`, it counts for less than the next. Beside fewer, it can at most equal them together.
    """
    largest, *others = sizes
    most = LARGEST_SAY * others[0] if len(others) >= MAJORITY else sum(others)
    return min(most / max(largest, 1), 1)


@dataclass(frozen=True, slots=True)
class Adviser:
    name: str
    labels: int
    """In the class in which it has fewer."""
    ratios: dict[str, float] = field(default_factory=dict)
    says: dict[str, float] = field(default_factory=dict)
    """By kind of mail."""

    @classmethod
    def of(
        cls, name: str, labels: int, rows: Sequence[Row], spam_total: float, ham_total: float
    ) -> "Adviser":
        # Rounded, as the totals also cover words that must not be seen, and would show each one come and go.
        balance = round(math.log((ham_total + 1) / (spam_total + 1)), 2) - CAUTION

        @cache  # Most tokens have the same few small counts.
        def ratio(spam: float, ham: float) -> float:
            lean = math.log((spam + SMOOTHING) / (ham + SMOOTHING)) + balance
            return lean * (spam + ham) / (spam + ham + SHRINKAGE)

        ratios = {token: ratio(spam, ham) for token, spam, ham in rows}
        says = {
            token: kinds.say_of_kind(spam, ham, spam_total, ham_total)
            for token, spam, ham in rows
            if token.startswith(kinds.PREFIXES)
        }
        return cls(name, labels, ratios, says)

    def ratios_of(self, tokens: Sequence[str]) -> Floats:
        return np.fromiter(map(self.ratios.get, tokens, repeat(0.0)), float, len(tokens))

    def share(self, labels: int) -> float:
        """Its part of each term that it knows, beside so many labels of each class that are nearer home."""
        share = LEAST_SHARE + (1 - LEAST_SHARE) * HALF_WAY_LABELS / (HALF_WAY_LABELS + labels)
        lead = self.labels / max(labels, 1)
        return max(share * min(lead / EXPERIENCE, 1), LEAST_SHARE * min(lead, 1))
