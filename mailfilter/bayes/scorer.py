"""The default model's log-odds by table look-up, for scoring many examples while the counts stand still."""

from collections.abc import Sequence
from itertools import chain, filterfalse, repeat

import numpy as np

from .base import Contribution, Floats
from .document import text_of
from .multinomial import Multinomial


class Scorer:
    """It knows the tokens that it has been shown, and takes any other for one never seen."""

    def __init__(self, model: Multinomial, label: str, against: str) -> None:
        self._label, self._against = label, against
        self._model = model
        self._ratios: dict[str, float] = {}
        self.take_in(model, model.vocabulary())

    def __len__(self) -> int:
        return len(self._ratios)

    def not_shown(self, tokens: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(filterfalse(self._ratios.__contains__, chain(tokens, text_of(tokens)))))

    def take_in(self, excerpt: Multinomial, tokens: Sequence[str]) -> None:
        """Work out these tokens' ratios from an excerpt of the same counts."""
        terms = excerpt.log_likelihoods(tokens)
        ratios = terms[:, excerpt.classes.index(self._label)] - terms[:, excerpt.classes.index(self._against)]
        self._ratios.update(zip(tokens, ratios.tolist(), strict=True))

    def log_odds(self, distinct_tokens: Sequence[str]) -> float:
        return self.score(distinct_tokens, 0)[0]

    def strongest(self, distinct_tokens: Sequence[str], number: int) -> list[Contribution]:
        return self.score(distinct_tokens, number)[1]

    def score(self, distinct_tokens: Sequence[str], number: int) -> tuple[float, list[Contribution]]:
        """The log-odds, and so many of its largest terms that are not zero."""
        tokens, weights, _by_passage = self._model.weigh(distinct_tokens, self._look_up)
        ratios = self._look_up(tokens)
        terms = ratios * weights
        order = np.argsort(-np.abs(terms), kind="stable")[:number].tolist() if number else []
        return float(ratios @ weights), [
            Contribution(tokens[at], float(terms[at])) for at in order if terms[at]
        ]

    def _look_up(self, tokens: Sequence[str]) -> Floats:
        return np.fromiter(map(self._ratios.get, tokens, repeat(0.0)), float, len(tokens))
