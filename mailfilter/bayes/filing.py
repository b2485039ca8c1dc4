"""The default model as it sorts into folders, which are many, uneven in size, and busy by turns."""

from collections import deque
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

import numpy as np

from .base import Floats
from .counts import Integers, TokenCounts
from .multinomial import Multinomial, MultinomialSettings
from .sections import Ratios, Weighing


@dataclass(frozen=True, slots=True)
class FilingSettings:
    subject_prefixes: tuple[str, ...]
    subject_weight: float = 2.0
    remembered: int = 120
    """How many of the latest labels make the prior."""
    half_life: float = 30.0
    """In labels."""
    idle_share: float = 0.02
    """Added to each folder's share of them, so that none is ruled out."""
    prior_weight: float = 0.3


class FilingMultinomial(Multinomial):
    """`recent` are the latest labels, oldest first. They make the prior, and never change a lesson."""

    def __init__(
        self,
        counts: TokenCounts,
        settings: MultinomialSettings,
        filing: FilingSettings,
        ignored: Set[str] = frozenset(),
        recent: Iterable[str] = (),
    ) -> None:
        super().__init__(counts, settings, ignored)
        self.filing = filing
        self.recent = deque(recent, filing.remembered)

    def learn(self, features: Sequence[str], label: str) -> int:
        self.recent.append(label)
        return super().learn(features, label)

    def log_priors(self) -> Floats:
        filing = self.filing
        fading = 0.5 ** (np.arange(len(self.recent))[::-1] / filing.half_life)
        shares = dict.fromkeys(self.classes, 0.0)
        for label, share in zip(self.recent, (fading / fading.sum()).tolist(), strict=True):
            if label in shares:
                shares[label] += share
        priors: Floats = filing.prior_weight * np.log(np.array([*shares.values()]) + filing.idle_share)
        return priors

    def weigh(self, features: Sequence[str], ratios: Ratios | None = None) -> Weighing:
        tokens, weights, _by_passage = super().weigh(features)
        in_subject = [token.startswith(self.filing.subject_prefixes) for token in tokens]
        return Weighing(tokens, weights * np.where(in_subject, self.filing.subject_weight, 1.0))

    def _say(self, rows: Integers, chances: Floats) -> Floats:
        """A token that is as likely in many folders tells little about which is right."""
        focus = chances.max(axis=1, keepdims=True, initial=0) / chances.sum(axis=1, keepdims=True)
        say: Floats = super()._say(rows, chances) * focus
        return say
