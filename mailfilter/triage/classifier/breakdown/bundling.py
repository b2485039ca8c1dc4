"""Shortens a long list of clues without making a remainder that outweighs them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from django.utils.translation import ngettext

from .grouping import Clue

LISTED_ALONE = 7
MOST_ROWS = 13
MOST_ROWS_OF_A_BUNDLE = 50
EVEN_ROWS = 7
"""About how many rows share the weight where no clue stands out."""
NAMED = 2


@dataclass(frozen=True, slots=True)
class Bundle(Clue):
    """Clues that pull the same way, named after the strongest of them."""


def rows_of(clue: Clue) -> list[Clue]:
    """Its parts, bundled if they are many. The heaviest row begins with the strongest of its side."""
    clues = clue.parts
    if len(clues) <= (MOST_ROWS_OF_A_BUNDLE if isinstance(clue, Bundle) else MOST_ROWS):
        return list(clues)
    rows = [*clues[:LISTED_ALONE], *_bundles(clues[LISTED_ALONE:], abs(clues[0].contribution))]
    return rows if len(rows) <= MOST_ROWS else list(_bundles(clues, _weight_of_the_strongest(clues)))


def _weight_of_the_strongest(clues: Sequence[Clue]) -> float:
    """Of as many on the heavier side as it takes to fill a row."""
    a_row = _weight(clues) / EVEN_ROWS
    weights = accumulate(abs(one.contribution) for one in _sides(clues)[0])
    return next(weight for weight in weights if weight >= a_row)


def _bundles(clues: Sequence[Clue], most: float) -> Iterator[Clue]:
    for side in _sides(clues):
        run: list[Clue] = []
        weight = 0.0
        for clue in side:
            size = abs(clue.contribution)
            if run and weight + size > most:
                yield _bundle(run)
                run, weight = [], 0.0
            run.append(clue)
            weight += size
        if run:
            yield _bundle(run)


def _sides(clues: Sequence[Clue]) -> list[list[Clue]]:
    """The heavier first."""
    sides = [one for one in clues if one.contribution > 0], [one for one in clues if one.contribution <= 0]
    return sorted(sides, key=_weight, reverse=True)


def _weight(clues: Sequence[Clue]) -> float:
    return sum(abs(one.contribution) for one in clues)


def _bundle(run: list[Clue]) -> Clue:
    if len(run) == 1:
        return run[0]
    name, unnamed = " · ".join(one.name for one in run[:NAMED]), len(run[NAMED:])
    note = ngettext("and %(number)s more", "and %(number)s more", unnamed) % {"number": unnamed}
    terms = tuple(term for clue in run for term in clue.terms)
    return Bundle(name, terms, tuple(run), note if unnamed else "")
