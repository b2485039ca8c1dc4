"""Multinomial naive Bayes as the textbooks give it: term counts, Laplace smoothing, class frequencies."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from .base import Floats, NaiveBayes, log_frequencies
from .counts import Integers, TokenCounts


class TextbookMultinomial(NaiveBayes[Sequence[str]]):
    def __init__(self, classes: Iterable[str] = (), smoothing: float = 1.0) -> None:
        self.counts = TokenCounts(classes)
        self.smoothing = smoothing

    @property
    def classes(self) -> list[str]:
        return self.counts.classes

    def learn(self, features: Sequence[str], label: str) -> int:
        tokens, repeats = _tally(features)
        self.counts.add(tokens, label, repeats)
        self.counts.add_examples(label, 1)
        return 1

    def likelihood(self, token: str, label: str) -> float:
        """P(token | class)."""
        return float(self._likelihoods(self.counts.of([token]))[0, self.classes.index(label)])

    def log_priors(self) -> Floats:
        return log_frequencies(self.counts.examples)

    def evidence(self, features: Sequence[str]) -> tuple[Sequence[str], Floats]:
        tokens, repeats = _tally(features)
        rows = self.counts.of(tokens)
        known = rows.any(axis=1)
        terms = np.zeros(rows.shape)
        terms[known] = repeats[known, None] * np.log(self._likelihoods(rows[known]))
        return tokens, terms

    def _likelihoods(self, rows: Integers) -> Floats:
        mass = self.counts.totals + self.smoothing * self.counts.vocabulary_size
        # Without smoothing a count can be zero; the floor keeps its logarithm finite.
        likelihoods: Floats = np.maximum((rows + self.smoothing) / np.where(mass > 0, mass, 1), 1e-300)
        return likelihoods


def _tally(terms: Sequence[str]) -> tuple[list[str], Integers]:
    tally = Counter(terms)
    return list(tally), np.fromiter(tally.values(), np.int64, len(tally))
