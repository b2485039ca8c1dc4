"""A message's sections are weighed apart, so that no length of one can drown another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from . import kinds
from .base import Floats

TEXT, HEADER, LAYOUT, TRAITS, KINDS = range(5)
Codes = NDArray[np.intp]
"""For each token, which of those it belongs to."""


@dataclass(frozen=True, slots=True)
class Section:
    prefixes: tuple[str, ...]
    slope: float
    head_start: int
    """Added to its number of tokens, or a few would speak as loudly as many."""


@dataclass(frozen=True)
class Sections:
    """Tokens are told apart by their prefix, up to a colon. Those of no section are the text."""

    header: Section
    layout: Section
    traits: Section
    subject_prefixes: tuple[str, ...]
    """Tokens of the text that stand beside any passage."""
    language_bound: tuple[str, ...]
    """Tokens outside the text that come with its language, and so have that language's say."""

    def codes_of(self, tokens: Sequence[str]) -> Codes:
        code = self._codes.get
        return np.array(
            [code(token.partition(":")[0], TEXT) if ":" in token else TEXT for token in tokens], np.intp
        )

    def weights(self, codes: Codes, slope: float, exponent: float) -> Floats:
        """Times its ratio, each token's term. `slope` is the text's, and a kind has no term."""
        others = (self.header, self.layout, self.traits)
        sizes = np.bincount(codes, minlength=KINDS + 1) + np.array(
            [0, *(one.head_start for one in others), 0]
        )
        slopes = np.array([slope, *(one.slope for one in others), 0])
        weights: Floats = (slopes / np.maximum(sizes, 1) ** exponent)[codes]
        return weights

    @cached_property
    def _codes(self) -> dict[str, int]:
        prefixes = {
            HEADER: self.header.prefixes,
            LAYOUT: self.layout.prefixes,
            TRAITS: self.traits.prefixes,
            KINDS: kinds.PREFIXES,
        }
        return {prefix.removesuffix(":"): code for code, some in prefixes.items() for prefix in some}
