"""Weighing a message's header, layout and text apart, so that no length of one can drown another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .base import Floats
from .document import text_of

Ratios = Callable[[Sequence[str]], Floats]
"""Each token's term for the suspect class, less that for the other, before it is weighted."""

_TEXT, _HEADER, _LAYOUT = range(3)
_BLOCK = 100
"""A word counts once in this many, or repeating one would stretch a passage over all the padding."""
_NEW_WORD_RATIO = 0.5
"""In a text that is known to hide spam, words never seen are more likely the spam than the padding."""


@dataclass(frozen=True, slots=True)
class Section:
    prefixes: tuple[str, ...]
    slope: float
    head_start: int
    """Added to its number of tokens, or a few would speak as loudly as many."""


class Weighing(NamedTuple):
    tokens: list[str]
    weights: Floats
    """Times its ratio, each token's contribution."""
    by_passage: bool = False


@dataclass(frozen=True)
class Sections:
    """Tokens are told apart by their prefix, up to a colon. Those of neither section are the text."""

    suspect: str
    innocent: str
    header: Section
    layout: Section
    subject_prefixes: tuple[str, ...]
    """Tokens of the text that stand beside any passage."""
    shortest_text: int = 150
    """In words. A shorter one is always read whole."""
    passage_head_start: int = 60
    passage_gate: float = 4.5
    """What a passage must score to decide."""
    header_say: float = 6.0
    """The gate is lower by this many times whatever the header holds against the message."""
    passage_gap: float = 2.0
    """How far above the whole text a passage must score."""
    enough: float = 2.75
    """A text that scores this much as a whole is not searched."""
    padding_credit: float = 4.0
    """A suspect's text that earns more credit than this is taken for padded, and is not learned whole."""

    def weigh(self, tokens: Sequence[str], ratios: Ratios, slope: float, exponent: float) -> Weighing:
        """The whole text, unless one passage of it stands far from the rest."""
        whole = _Whole(self, tokens, slope, exponent)
        if len(text_of(tokens)) < self.shortest_text:
            return whole.weighing
        sums = whole.sums(ratios)
        if sums[_TEXT] >= self.enough:
            return whole.weighing
        passage = self._passage(tokens, ratios)
        weight = slope / (len(passage) + self.passage_head_start) ** exponent
        score = float(ratios(passage).sum()) * weight
        is_suspect = score + self.header_say * max(sums[_HEADER], 0) > self.passage_gate
        if not is_suspect or score - sums[_TEXT] <= self.passage_gap:
            return whole.weighing
        # The padding's links and formatting earn nothing either.
        is_silenced = (whole.codes == _TEXT) | ((whole.codes == _LAYOUT) & (sums[_LAYOUT] < 0))
        weights = dict(zip(tokens, np.where(is_silenced, 0.0, whole.weighing.weights).tolist(), strict=True))
        weights |= dict.fromkeys(passage, weight)
        return Weighing(list(weights), np.fromiter(weights.values(), float, len(weights)), by_passage=True)

    def without_padding(
        self, tokens: Sequence[str], ratios: Ratios, slope: float, exponent: float
    ) -> list[str]:
        """What a suspect should teach: its worst passage, where the rest of the text is innocent."""
        if len(text_of(tokens)) < self.shortest_text:
            return list(tokens)
        whole = _Whole(self, tokens, slope, exponent)
        credit = -whole.sums(ratios)[_TEXT]
        if credit <= 0 or (
            credit <= self.padding_credit and not self.weigh(tokens, ratios, slope, exponent).by_passage
        ):
            return list(tokens)
        is_kept = (whole.codes == _HEADER) | ((whole.codes == _LAYOUT) & (ratios(tokens) >= 0))
        return [*compress(tokens, is_kept.tolist()), *self._passage(tokens, ratios, _NEW_WORD_RATIO)]

    def codes_of(self, tokens: Sequence[str]) -> NDArray[np.intp]:
        code = self._codes.get
        return np.array(
            [code(token.partition(":")[0], _TEXT) if ":" in token else _TEXT for token in tokens], np.intp
        )

    @cached_property
    def _codes(self) -> dict[str, int]:
        sections = {_HEADER: self.header, _LAYOUT: self.layout}
        return {prefix.removesuffix(":"): code for code, one in sections.items() for prefix in one.prefixes}

    def _passage(self, tokens: Sequence[str], ratios: Ratios, new_word: float = 0.0) -> list[str]:
        """The subject, and the run of words whose ratios have the greatest sum."""
        words = text_of(tokens)
        blocks = (dict.fromkeys(words[at : at + _BLOCK]) for at in range(0, len(words), _BLOCK))
        text = list(chain.from_iterable(blocks))
        steps = ratios(text)
        climb = np.concatenate([[0.0], np.where(steps == 0, new_word, steps).cumsum()])
        end = int((climb - np.minimum.accumulate(climb)).argmax())
        start = end - int(climb[end::-1].argmin())
        subject = compress(tokens, map(str.startswith, tokens, repeat(self.subject_prefixes)))
        return list(dict.fromkeys([*subject, *text[start:end]]))


class _Whole:
    def __init__(self, sections: Sections, tokens: Sequence[str], slope: float, exponent: float) -> None:
        self.codes = sections.codes_of(tokens)
        header, layout = sections.header, sections.layout
        lengths = np.bincount(self.codes, minlength=3) + np.array([0, header.head_start, layout.head_start])
        scales = np.array([slope, header.slope, layout.slope]) / np.maximum(lengths, 1) ** exponent
        self.weighing = Weighing(list(tokens), scales[self.codes])

    def sums(self, ratios: Ratios) -> list[float]:
        terms = ratios(self.weighing.tokens) * self.weighing.weights
        sums: list[float] = np.bincount(self.codes, terms, minlength=3).tolist()
        return sums
