"""Bernoulli naive Bayes: every token of the vocabulary is evidence, whether it is present or absent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from .base import Floats, NaiveBayes, log_frequencies
from .counts import Integers, TokenCounts

ABSENT_TOKENS = "(absent tokens)"
"""The name of the one term that sums the known tokens which an example lacks."""


class Bernoulli(NaiveBayes[Sequence[str]]):
    """Tokens with the same count in a class weigh the same, so the sum over the vocabulary goes by count."""

    def __init__(self, classes: Iterable[str] = (), smoothing: float = 1.0) -> None:
        if not smoothing > 0:
            raise ValueError("The Bernoulli model needs a smoothing above zero.")
        self.counts = TokenCounts(classes)
        self._smoothing = smoothing
        self._tokens_by_count: defaultdict[str, Counter[int]] = defaultdict(Counter)
        # For each class: how many tokens it has counted, and the sum of their log P(absent).
        self._counted: dict[str, tuple[int, float]] = {}

    @property
    def classes(self) -> list[str]:
        return self.counts.classes

    def learn(self, features: Sequence[str], label: str) -> int:
        tokens = list(dict.fromkeys(features))
        column = self.counts.column(label)
        before = self.counts.of(tokens)[:, column]
        self.counts.add(tokens, label, 1)
        self.counts.add_examples(label, 1)

        tally = self._tokens_by_count[label]
        tally.update((before + 1).tolist())
        tally -= Counter(before[before > 0].tolist())
        counts, tokens_with = np.fromiter(tally, np.int64), np.fromiter(tally.values(), np.int64)
        examples = self.counts.examples[column]
        absent = self._log_share(examples - counts, examples)
        self._counted[label] = int(tokens_with.sum()), float(tokens_with @ absent)
        return 1

    def log_priors(self) -> Floats:
        return log_frequencies(self.counts.examples)

    def evidence(self, features: Sequence[str]) -> tuple[Sequence[str], Floats]:
        tokens = list(dict.fromkeys(features))
        rows, examples = self.counts.of(tokens), self.counts.examples
        known = rows.sum(axis=1) > 0
        present = self._log_share(rows, examples) * known[:, None]
        absent = self._all_absent() - self._log_share(examples - rows[known], examples).sum(axis=0)
        return [*tokens, ABSENT_TOKENS], np.vstack([present, absent])

    def _all_absent(self) -> Floats:
        """Each class's log-likelihood of an example with no token at all."""
        counted = np.array([self._counted.get(label, (0, 0.0)) for label in self.classes]).reshape(-1, 2)
        examples = self.counts.examples
        never_counted = self.counts.vocabulary_size - counted[:, 0]
        total: Floats = counted[:, 1] + never_counted * self._log_share(examples, examples)
        return total

    def _log_share(self, some: Integers, examples: Integers) -> Floats:
        shares: Floats = np.log((some + self._smoothing) / (examples + 2 * self._smoothing))
        return shares
