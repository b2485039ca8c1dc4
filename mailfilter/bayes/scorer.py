"""The default model's log-odds by table look-up, for scoring many examples while the counts stand still."""

from collections.abc import Sequence
from itertools import filterfalse, repeat

import numpy as np

from .base import Contribution
from .multinomial import Multinomial


class Scorer:
    """It knows the tokens that it has been shown, and takes any other for one never seen."""

    def __init__(self, model: Multinomial, label: str, against: str) -> None:
        self._label, self._against = label, against
        self._scale, self._ignored = model.settings.scale, model.ignored
        self._ratios: dict[str, float] = {}
        self.take_in(model, model.counts.vocabulary())

    def __len__(self) -> int:
        return len(self._ratios)

    def not_shown(self, tokens: Sequence[str]) -> list[str]:
        return list(filterfalse(self._ratios.__contains__, tokens))

    def take_in(self, excerpt: Multinomial, tokens: Sequence[str]) -> None:
        """Work out these tokens' ratios from an excerpt of the same counts."""
        terms = excerpt.log_likelihoods(tokens)
        ratios = terms[:, excerpt.classes.index(self._label)] - terms[:, excerpt.classes.index(self._against)]
        self._ratios.update(zip(tokens, ratios.tolist(), strict=True))

    def log_odds(self, distinct_tokens: Sequence[str]) -> float:
        if self._ignored:
            distinct_tokens = list(filterfalse(self._ignored.__contains__, distinct_tokens))
        return sum(map(self._ratios.get, distinct_tokens, repeat(0.0))) * self._scale(len(distinct_tokens))

    def strongest(self, distinct_tokens: Sequence[str], number: int) -> list[Contribution]:
        """The largest terms of `log_odds` that are not zero."""
        tokens = list(filterfalse(self._ignored.__contains__, distinct_tokens))
        ratios = np.fromiter(map(self._ratios.get, tokens, repeat(0.0)), float, len(tokens))
        terms = ratios * self._scale(len(tokens))
        order = np.argsort(-np.abs(terms), kind="stable")[:number]
        return [Contribution(tokens[at], float(terms[at])) for at in order if terms[at]]
