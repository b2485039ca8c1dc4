"""The default model: multinomial naive Bayes, normalised for length and trained by margin."""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from .base import Floats, NaiveBayes
from .counts import Integers, TokenCounts


@dataclass(frozen=True, slots=True)
class MultinomialSettings:
    smoothing: float = 0.3
    slope: float = 1.5
    """Turns the normalised sum into log-odds."""
    margin: float = 4.5
    """The lead in log-odds that an example's class must have before learning leaves it alone."""
    max_weight: int = 3


DEFAULT_SETTINGS = MultinomialSettings()


class Multinomial(NaiveBayes[Sequence[str]]):
    """A token counts once in an example. Tokens never seen, and `ignored` ones, contribute nothing."""

    def __init__(
        self,
        counts: TokenCounts | None = None,
        settings: MultinomialSettings = DEFAULT_SETTINGS,
        ignored: Set[str] = frozenset(),
    ) -> None:
        self.counts = TokenCounts() if counts is None else counts
        self.settings = settings
        self.ignored = ignored

    @property
    def classes(self) -> list[str]:
        return self.counts.classes

    def learn(self, features: Sequence[str], label: str) -> int:
        """Count the tokens again and again until their class leads by the margin."""
        tokens = list(dict.fromkeys(features))
        column = self.counts.column(label)
        weight = 0
        while weight < self.settings.max_weight and self._lead(tokens, column) < self.settings.margin:
            self.counts.add(tokens, label, 1)
            weight += 1
        self.counts.add_examples(label, 1)
        return weight

    def unlearn(self, features: Sequence[str], label: str, weight: int) -> None:
        """Take away exactly what `learn` added, given the weight that it returned."""
        self.counts.add(list(dict.fromkeys(features)), label, -weight)
        self.counts.add_examples(label, -1)

    def log_priors(self) -> Floats:
        return np.zeros(len(self.classes))

    def evidence(self, features: Sequence[str]) -> tuple[Sequence[str], Floats]:
        tokens = list(dict.fromkeys(features))
        if self.ignored:
            tokens = [token for token in tokens if token not in self.ignored]
        return tokens, self._terms(self.counts.of(tokens))

    def _terms(self, rows: Integers) -> Floats:
        smoothing = self.settings.smoothing
        mass = self.counts.totals + smoothing * max(self.counts.vocabulary_size, 1)
        scale = self.settings.slope / math.sqrt(max(len(rows), 1))
        terms: Floats = np.log((rows + smoothing) / mass) * (scale * rows.any(axis=1, keepdims=True))
        return terms

    def _lead(self, tokens: Sequence[str], column: int) -> float:
        if len(self.classes) < 2:
            return 0.0
        scores = self.scores(tokens)
        return float(scores[column] - np.delete(scores, column).max())
