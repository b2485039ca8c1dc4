"""A text folded, with each disguised word spelled as the word that it imitates."""

import re

from .folding import fold, origins
from .japanese_disguises import read_japanese
from .lookalikes import without_lookalikes, without_sprinkled_accents
from .spacing import GONE, close_up

# Marks that no Latin letter composes with, such as strokes and stacks, are decoration.
_LOOSE_MARKS = re.compile(
    r"(?<=[a-z\xe0-\u024f\u1e00-\u1eff])[\u0300-\u036f\u0488\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20f0]+"
)


def unmask(text: str) -> str:
    folded = _marked(text if text.isascii() else without_lookalikes(text))
    return folded.replace(GONE, "")


def unmask_with_origins(text: str) -> tuple[str, list[tuple[int, int]]]:
    """`unmask(text)`, and for each of its characters the start and end in `text` of what it was made from."""
    text = without_lookalikes(text)
    folded = _marked(text)
    places = [place for place, character in zip(origins(text), folded, strict=False) if character != GONE]
    return folded.replace(GONE, ""), places


def _marked(text: str) -> str:
    folded = fold(text).replace(GONE, " ")
    if not folded.isascii():
        folded = _LOOSE_MARKS.sub(lambda marks: GONE * len(marks[0]), folded)
        folded = read_japanese(without_sprinkled_accents(folded))
    return close_up(folded)
