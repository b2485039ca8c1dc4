"""The default model: multinomial naive Bayes, weighted by evidence and trained by margin."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

import numpy as np

from .base import Floats, NaiveBayes
from .counts import Integers, TokenCounts
from .document import Document, without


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
    extra_weight: int = 0
    """More than that, for as long as the example is still on the wrong side."""

    def scale(self, length: int) -> float:
        return float(self.slope / max(length, 1) ** self.length_exponent)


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

    def vocabulary(self) -> list[str]:
        """The tokens here that have a say."""
        return self.counts.vocabulary()

    def learn(self, features: Sequence[str], label: str) -> int:
        """Count the tokens again and again until their class leads by the margin."""
        tokens = Document(dict.fromkeys(features))
        settings, weight = self.settings, 0
        leads = self._leads(self.heeded(tokens), label)
        for needed in [settings.margin] * settings.max_weight + [0.0] * settings.extra_weight:
            if next(leads) >= needed:
                break
            self.counts.add(tokens, label, 1)
            weight += 1
        self.counts.add_examples(label, 1)
        return weight

    def unlearn(self, features: Sequence[str], label: str, weight: int) -> None:
        """Take away exactly what `learn` added, given the weight that it returned."""
        self.counts.add(list(dict.fromkeys(features)), label, -weight)
        self.counts.add_examples(label, -1)

    def relearn(self, features: Sequence[str], label: str, weight: int) -> None:
        """Put back exactly what `unlearn` took away."""
        self.counts.add(list(dict.fromkeys(features)), label, weight)
        self.counts.add_examples(label, 1)

    def log_priors(self) -> Floats:
        return np.zeros(len(self.classes))

    def evidence(self, features: Sequence[str]) -> tuple[Sequence[str], Floats]:
        tokens = self.heeded(features)
        return tokens, self.log_likelihoods(tokens) * self.weights(tokens)[:, np.newaxis]

    def heeded(self, features: Sequence[str]) -> Document:
        """The distinct tokens, less those that are ignored."""
        tokens = features if isinstance(features, Document) else Document(dict.fromkeys(features))
        return without(tokens, self.ignored) if self.ignored else tokens

    def weights(self, tokens: Sequence[str]) -> Floats:
        """Times its log-likelihood, each token's term."""
        return np.full(len(tokens), self.settings.scale(len(tokens)))

    def log_likelihoods(self, tokens: Sequence[str]) -> Floats:
        """log P(token | class), times the token's say."""
        return self._likelihoods_of(self.counts.of(tokens))

    def _likelihoods_of(self, rows: Integers) -> Floats:
        smoothing = self.settings.smoothing
        chances = (rows + smoothing) / (self.counts.totals + smoothing * max(self.counts.vocabulary_size, 1))
        terms: Floats = np.log(chances) * self._say(rows, chances)
        return terms

    def _say(self, rows: Integers, chances: Floats) -> Floats:
        """A column with the share of its term that each token keeps."""
        settings = self.settings
        # A product with ones sums short rows several times faster than `sum` does.
        ones = np.ones((rows.shape[1], 1))
        sightings = rows @ ones
        say: Floats = sightings / np.maximum(sightings + settings.shrinkage, 1)
        if settings.rarity:
            say /= np.maximum((rows > 0) @ ones, 1) ** settings.rarity
        return say

    def _leads(self, tokens: Sequence[str], label: str) -> Iterator[float]:
        """How far a class is ahead of its best rival, under the counts as they are each time it is asked."""
        column, weights = self.counts.column(label), self.weights(tokens)
        while True:
            scores = (weights @ self.log_likelihoods(tokens)).tolist()
            own = scores.pop(column)
            # With no rival yet, it has everything to learn.
            yield own - max(scores, default=own)
