"""The default model: multinomial naive Bayes, weighted by evidence and trained by margin."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import cast

import numpy as np

from .base import Floats, NaiveBayes
from .counts import Integers, TokenCounts
from .document import Document, without
from .sections import Ratios, Sections, Weighing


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
        sections: Sections | None = None,
    ) -> None:
        self.counts = TokenCounts() if counts is None else counts
        self.settings = settings
        self.ignored = ignored
        self.sections = sections

    @property
    def classes(self) -> list[str]:
        return self.counts.classes

    def vocabulary(self) -> list[str]:
        """The tokens here that have a say."""
        return self.counts.vocabulary()

    def lesson_from(self, features: Sequence[str], label: str) -> Sequence[str]:
        if self.sections is None or label != self.sections.suspect:
            return features
        settings = self.settings
        return self.sections.without_padding(features, self._ratios, settings.slope, settings.length_exponent)

    def learn(self, features: Sequence[str], label: str) -> int:
        """Count the tokens again and again until their class leads by the margin."""
        tokens = list(dict.fromkeys(features))
        column = self.counts.column(label)
        weighing, weight = self.weigh(tokens), 0
        while weight < self.settings.max_weight and self._lead(weighing, column) < self.settings.margin:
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
        tokens, weights, _by_passage = self.weigh(features)
        return tokens, self.log_likelihoods(tokens) * weights[:, np.newaxis]

    def weigh(self, features: Sequence[str], ratios: Ratios | None = None) -> Weighing:
        """The tokens that have a term, and the weight of each. `ratios` may stand in for the counts."""
        tokens = features if isinstance(features, Document) else Document(dict.fromkeys(features))
        if self.ignored:
            tokens = without(tokens, self.ignored)
        settings = self.settings
        if self.sections is None:
            return Weighing(tokens, np.full(len(tokens), settings.scale(len(tokens))))
        return self.sections.weigh(tokens, ratios or self._ratios, settings.slope, settings.length_exponent)

    def log_likelihoods(self, tokens: Sequence[str]) -> Floats:
        """log P(token | class), times the token's say."""
        rows = self.counts.of(tokens)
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

    def _ratios(self, tokens: Sequence[str]) -> Floats:
        sections = cast(Sections, self.sections)
        suspect, innocent = self.counts.column(sections.suspect), self.counts.column(sections.innocent)
        terms = self.log_likelihoods(tokens)
        return terms[:, suspect] - terms[:, innocent]

    def _lead(self, weighing: Weighing, column: int) -> float:
        """How far a class is ahead of its best rival. With no rival yet, it has everything to learn."""
        scores = (weighing.weights @ self.log_likelihoods(weighing.tokens)).tolist()
        own = scores.pop(column)
        return float(own - max(scores, default=own))
