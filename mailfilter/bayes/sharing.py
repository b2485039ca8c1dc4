"""A user's model blended with what their colleagues have counted."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import cast

import numpy as np

from .base import Explanation, Floats
from .multinomial import Multinomial
from .sections import Sections

FEWEST_USERS = 2
"""That must have counted a token, one of them as spam, before it has a say with anyone else."""
SMOOTHING = 0.2
CAUTION = 0.015
"""Taken off every ratio, since the words that only good mail has are missing."""
SHRINKAGE = 2.0
MAJORITY = 3
LARGEST_SAY = 0.75
LEAST_SHARE = 0.2
HALF_WAY_LABELS = 30
EXPERIENCE = 5
"""Colleagues get their full share only with this many times the user's labels."""

Row = tuple[str, float, float]
"""A token, with the colleagues' counts of it in spam and in good mail."""


def scale_of_largest(sizes: Sequence[int]) -> float:
    """From the sums of the largest colleagues' counts, largest first.

    Beside a `MAJORITY`, it counts for less than the next. Beside fewer, it can at most equal them together.
    """
    largest, *others = sizes
    most = LARGEST_SAY * others[0] if len(others) >= MAJORITY else sum(others)
    return min(most / max(largest, 1), 1)


@dataclass(frozen=True, slots=True)
class Colleagues:
    labels: int
    """In the class in which they have fewer."""
    ratios: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, labels: int, rows: Iterable[Row], spam_total: float, ham_total: float) -> "Colleagues":
        # Rounded, as the totals also cover words that must not be seen, and would show each one come and go.
        balance = round(math.log((ham_total + 1) / (spam_total + 1)), 2) - CAUTION
        log = math.log
        ratios = {
            token: (log((spam + SMOOTHING) / (ham + SMOOTHING)) + balance)
            * (spam + ham)
            / (spam + ham + SHRINKAGE)
            for token, spam, ham in rows
        }
        return cls(labels, ratios)

    def ratios_of(self, tokens: Sequence[str]) -> Floats:
        return np.fromiter(map(self.ratios.get, tokens, repeat(0.0)), float, len(tokens))


class Blended(Multinomial):
    """Only for judging. Lessons are learned by `own`, so that they do not depend on anyone else's."""

    def __init__(self, own: Multinomial, colleagues: Colleagues) -> None:
        super().__init__(own.counts, own.settings, own.ignored, own.sections)
        self.own, self.colleagues = own, colleagues

    @property
    def share(self) -> float:
        """The colleagues' part of each term that they know. It falls as the user catches up with them."""
        labels = int(self.counts.examples.min())
        share = LEAST_SHARE + (1 - LEAST_SHARE) * HALF_WAY_LABELS / (HALF_WAY_LABELS + labels)
        lead = self.colleagues.labels / max(labels, 1)
        return max(share * min(lead / EXPERIENCE, 1), LEAST_SHARE * min(lead, 1))

    def vocabulary(self) -> list[str]:
        return list(dict.fromkeys([*self.own.vocabulary(), *self.colleagues.ratios]))

    def log_likelihoods(self, tokens: Sequence[str]) -> Floats:
        share, ratios = self.share, self.colleagues.ratios_of(tokens)
        terms: Floats = self.own.log_likelihoods(tokens) * (1 - share * (ratios != 0))[:, np.newaxis]
        terms[:, self.classes.index(self._suspect)] += share * ratios
        return terms

    def explain(self, features: Sequence[str], label: str, against: str) -> Explanation:
        explanation = super().explain(features, label, against)
        tokens, weights, _by_passage = self.weigh(features)
        towards = self.share if label == self._suspect else -self.share
        shared = dict(
            zip(tokens, (towards * weights * self.colleagues.ratios_of(tokens)).tolist(), strict=True)
        )
        contributions = tuple(replace(one, shared=shared[one.token]) for one in explanation.contributions)
        return replace(explanation, contributions=contributions)

    @property
    def _suspect(self) -> str:
        return cast(Sections, self.sections).suspect
