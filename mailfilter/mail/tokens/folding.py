"""One spelling for text that reads the same: NFKC, casefolded, nothing invisible, no wrap in a word."""

import re
import unicodedata

from .japanese import KANA, KANJI

# Soft hyphens, zero-width and direction marks, fillers and variation selectors.
_INVISIBLE = re.compile(
    r"[\xad\u034f\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\u3164\ufe00-\ufe0f\ufeff\uffa0"
    r"\U000e0000-\U000e01ef]"
)
# One line break between Japanese characters, with the next line's indent or quotation marks.
_HARD_WRAP = re.compile(rf"(?<=[{KANA}{KANJI}]) ?\r?\n[ >]{{0,8}}(?=[{KANA}{KANJI}])")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    folded = _fold_characters(_INVISIBLE.sub("", text))
    return _HARD_WRAP.sub("", folded) if "\n" in folded else folded


def origins(text: str) -> list[tuple[int, int]]:
    """For each character of `fold(text)`, the start and end in `text` of what it was made from."""
    pieces: list[str] = []
    places: list[tuple[int, int]] = []
    for cluster, start, end in _clusters(text):
        pieces.append(_fold_characters(cluster))
        places += [(start, end)] * len(pieces[-1])
    for wrap in reversed(list(_HARD_WRAP.finditer("".join(pieces)))):
        del places[wrap.start() : wrap.end()]
    return places


def _fold_characters(text: str) -> str:
    return _nfkc(text).casefold().replace("’", "'")


def _nfkc(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _clusters(text: str) -> list[tuple[str, int, int]]:
    """The visible characters, in the smallest groups that NFKC treats independently of one another."""
    hidden = {match.start() for match in _INVISIBLE.finditer(text)}
    clusters: list[tuple[str, int, int]] = []
    for index, character in enumerate(text):
        if index in hidden:
            continue
        if clusters and not character.isascii() and _joins(clusters[-1][0], character):
            cluster, start, _ = clusters.pop()
            clusters.append((cluster + character, start, index + 1))
        else:
            clusters.append((character, index, index + 1))
    return clusters


def _joins(cluster: str, character: str) -> bool:
    if unicodedata.combining(unicodedata.normalize("NFKD", character)[0]):
        return True
    return _nfkc(cluster + character) != _nfkc(cluster) + _nfkc(character)
