"""The tokens that most mark each class of a user's model."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.contrib.auth.models import User
from numpy.typing import NDArray

from mailfilter.bayes import kinds
from mailfilter.mail.tokens import describe_token
from mailfilter.mail.tokens.folding import fold
from mailfilter.models import ClassifierKind
from mailfilter.senders import traits

from .breakdown.traits import sentence_of_trait
from .counts import classifier_of, load_model


@dataclass(frozen=True, slots=True)
class Marker:
    token: str
    strength: float
    """Its term for the class, less that for the best rival, before a message's length scales it."""
    count: int
    count_elsewhere: int


class Vocabulary:
    """One classifier's tokens, each under the class that it favours. Ignored ones favour none."""

    def __init__(self, owner: User, kind: str = ClassifierKind.SPAM, search: str = "") -> None:
        model = load_model(classifier_of(owner.pk, kind))
        # A class means nothing without a rival.
        self.classes = list(model.classes) if np.count_nonzero(model.counts.examples) > 1 else []
        if not self.classes:
            return
        wanted = fold(search).split()
        self._tokens = sorted(
            token
            for token in model.counts.vocabulary()
            if token not in model.ignored
            and not token.startswith(kinds.PREFIXES)
            and (not wanted or _matches(token, wanted))
        )
        self._counts = model.counts.of(self._tokens)
        terms = model.log_likelihoods(self._tokens)
        ranked = np.sort(terms, axis=1)
        self._favoured = terms.argmax(axis=1)
        self._strengths = ranked[:, -1] - ranked[:, -2]

    def size(self, label: str) -> int:
        return len(self._rows(label))

    def markers(self, label: str, start: int = 0, stop: int | None = None) -> Iterator[Marker]:
        """Strongest first."""
        rows = self._rows(label)
        column = self.classes.index(label)
        for row in rows[np.argsort(-self._strengths[rows], kind="stable")][start:stop].tolist():
            counts = self._counts[row].tolist()
            yield Marker(
                self._tokens[row], float(self._strengths[row]), counts[column], sum(counts) - counts[column]
            )

    def _rows(self, label: str) -> NDArray[np.intp]:
        return np.flatnonzero((self._favoured == self.classes.index(label)) & (self._strengths > 0))


def _matches(token: str, wanted: list[str]) -> bool:
    if token.startswith(traits.PREFIX):
        sentence = fold(sentence_of_trait(token.removeprefix(traits.PREFIX)))
        return wanted == [token] or all(piece in sentence for piece in wanted)
    # The first test is a cheap sieve. The second keeps a prefix such as "subject:" from matching.
    folded = fold(token)
    if not all(piece in folded for piece in wanted):
        return False
    name = describe_token(token)
    shown = fold(f"{name.field} {name.word}")
    return wanted == [folded] or all(piece in shown for piece in wanted)
