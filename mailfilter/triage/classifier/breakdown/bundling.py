"""Shortens a long list of clues without making a remainder that outweighs them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.utils.translation import ngettext

from .grouping import Clue

LISTED_ALONE = 7


@dataclass(frozen=True, slots=True)
class Bundle(Clue):
    """Weak clues that pull the same way, named after the strongest of them."""


def bundled(clues: Sequence[Clue]) -> list[Clue]:
    """Of clues with the strongest first. No bundle weighs more than that one."""
    weaker, most = clues[LISTED_ALONE:], abs(clues[0].contribution)
    sides = [one for one in weaker if one.contribution > 0], [one for one in weaker if one.contribution <= 0]
    return [*clues[:LISTED_ALONE], *(_bundle(run) for side in sides for run in _runs(side, most))]


def _runs(clues: list[Clue], most: float) -> Iterator[list[Clue]]:
    run: list[Clue] = []
    weight = 0.0
    for clue in clues:
        size = abs(clue.contribution)
        if weight + size > most:
            yield run
            run, weight = [], 0.0
        run.append(clue)
        weight += size
    if run:
        yield run


def _bundle(run: list[Clue]) -> Clue:
    first, *others = run
    if not others:
        return first
    note = ngettext("and %(number)s more", "and %(number)s more", len(others)) % {"number": len(others)}
    return Bundle(first.name, tuple(term for clue in run for term in clue.terms), tuple(run), note)
