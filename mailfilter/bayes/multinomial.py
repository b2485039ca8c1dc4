"""The default model: multinomial naive Bayes, weighted by evidence and trained by margin."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from .base import Floats, NaiveBayes
from .counts import Integers, TokenCounts


@dataclass(frozen=True, slots=True)
class MultinomialSettings:
    smoothing: float = 0.3
    shrinkage: float = 1.0
    """A token counted n times in all has n / (n + shrinkage) of its say, as one sighting may be chance."""
    rarity: float = 0.0
    """A token met in k classes has its say divided by k ** rarity. It matters where classes are many."""
    length_exponent: float = 0.6
    """The sum is divided by the number of tokens to this power, or long examples would be too certain."""
    slope: float = 2.5
    """Turns the normalised sum into log-odds."""
    margin: float = 7.5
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
        return tokens, self._log_likelihoods(self.counts.of(tokens)) * self._scale(len(tokens))

    def scorer(self, label: str, against: str) -> Callable[[Sequence[str]], float]:
        """`log_odds` for examples of distinct tokens, with every ratio worked out once, as it now stands."""
        vocabulary = [token for token in self.counts.vocabulary() if token not in self.ignored]
        terms = self._log_likelihoods(self.counts.of(vocabulary))
        differences = terms[:, self.classes.index(label)] - terms[:, self.classes.index(against)]
        ratios: dict[str, float] = dict(zip(vocabulary, differences.tolist(), strict=True))

        def log_odds(tokens: Sequence[str]) -> float:
            length = len(tokens) - (sum(map(self.ignored.__contains__, tokens)) if self.ignored else 0)
            return sum(map(ratios.get, tokens, repeat(0.0))) * self._scale(length)

        return log_odds

    def _scale(self, length: int) -> float:
        return float(self.settings.slope / max(length, 1) ** self.settings.length_exponent)

    def _log_likelihoods(self, rows: Integers) -> Floats:
        """log P(token | class), times the token's say."""
        settings = self.settings
        mass = self.counts.totals + settings.smoothing * max(self.counts.vocabulary_size, 1)
        # A product with ones sums short rows several times faster than `sum` does.
        ones = np.ones((rows.shape[1], 1))
        sightings = rows @ ones
        say = sightings / np.maximum(sightings + settings.shrinkage, 1)
        if settings.rarity:
            say /= np.maximum((rows > 0) @ ones, 1) ** settings.rarity
        terms: Floats = np.log((rows + settings.smoothing) / mass) * say
        return terms

    def _lead(self, tokens: Sequence[str], column: int) -> float:
        """How far a class is ahead of its best rival. With no rival yet, it has everything to learn."""
        scores = self.scores(tokens).tolist()
        own = scores.pop(column)
        return float(own - max(scores, default=own))
