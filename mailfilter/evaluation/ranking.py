"""(1-ROCA)%: the percentage of (ham, spam) pairs that the scores rank wrongly, a tie counting half."""

from collections.abc import Sequence

import numpy as np

from mailfilter import policy
from mailfilter.bayes.counts import Integers

from .protocol import Outcome

_RESAMPLES = 1000
_SEED = 0


class Ranks:
    """Where each ham and each spam stands among the distinct scores, lowest first."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        scores, ranks = np.unique([outcome.log_odds for outcome in outcomes], return_inverse=True)
        is_spam = np.array([outcome.label == policy.SPAM for outcome in outcomes], bool)
        self.ham, self.spam = ranks[~is_spam], ranks[is_spam]
        self._distinct = len(scores)

    @property
    def has_both_classes(self) -> bool:
        return bool(len(self.ham) and len(self.spam))

    def tally(self, ranks: Integers) -> Integers:
        return np.bincount(ranks, minlength=self._distinct)

    def misranked_percent(self) -> float:
        return self._misranked_percent(self.ham, self.spam)

    def interval(self) -> tuple[float, float]:
        """The 95% percentile bootstrap, with each class resampled apart. The same on every run."""
        chance = np.random.default_rng(_SEED)
        figures = [
            self._misranked_percent(
                chance.choice(self.ham, len(self.ham)), chance.choice(self.spam, len(self.spam))
            )
            for _ in range(_RESAMPLES)
        ]
        low, high = np.percentile(figures, [2.5, 97.5])
        return float(low), float(high)

    def _misranked_percent(self, ham: Integers, spam: Integers) -> float:
        spam_at = self.tally(spam)
        spam_below = spam_at.cumsum() - spam_at / 2
        return 100 * float(spam_below[ham].sum()) / (len(ham) * len(spam))
