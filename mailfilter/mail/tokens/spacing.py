"""Closes up s p a c e d letters. What is taken out is left as GONE, so that offsets stay."""

import re
from collections import Counter

from .english import english_words

GONE = "\0"

_LETTER = r"a-z0-9\xdf-\xf6\xf8-\u024f\u0370-\u04ff"
_GAP = r"(?>[^\w$%\0]|_)"
# The Greek and Cyrillic blocks also hold signs, such as ҂, and those are gaps.
_ALONE = rf"[{_LETTER}$%](?<!{_GAP})(?![{_LETTER}])"
_STRETCH = re.compile(rf"(?<![{_LETTER}])(?<![a-z]{{2}}'){_ALONE}(?>{_GAP}{{1,12}}+{_ALONE}){{2,}}+")
_GAPS = re.compile(rf"({_GAP}+)")
_SHAPES = bytes(ord("a") if chr(code).isalnum() and code < 128 else ord(" ") for code in range(256))
_THREE_ALONE = re.compile(rb" a +a +a ")
_LONGEST_GAP = 3
_LONGEST_WORD = 15
_SHORTEST_TO_CUT = 5
_RUNS = re.compile(r"[a-z]{1,200}|[^a-z]+")
_MOST_WORDS_A_RUN = 90


def close_up(folded: str) -> str:
    if folded.isascii() and not _THREE_ALONE.search(f" {folded} ".encode().translate(_SHAPES)):
        return folded
    return _STRETCH.sub(_closed, folded)


def _closed(stretch: re.Match[str]) -> str:
    pieces = _GAPS.split(stretch[0])
    letters, gaps = "".join(pieces[::2]), pieces[1::2]
    if sum(map(str.isalpha, letters)) * 2 <= len(letters):
        return stretch[0]  # a table, an address or a version
    inside = _letter_gaps(gaps)
    groups = "".join(
        letter + " " * (gap not in inside) for letter, gap in zip(letters, [*gaps, ""], strict=True)
    ).split()
    # Russian and Greek have several words of one letter.
    if max(map(len, groups)) < (3 if letters.isascii() or len(groups) > 2 else 5):
        return stretch[0]
    # Where wider gaps part the words, only a group too long to be one word is cut.
    longest = _LONGEST_WORD if len(groups) * _LONGEST_WORD > len(letters) and len(groups) > 1 else 0
    closed: list[str] = []
    position = 0
    for word in (word for group in groups for word in (_cut(group) if len(group) > longest else [group])):
        for place, letter in enumerate(word, 1):
            gap = gaps[position] if position < len(gaps) else ""
            closed += [letter, (GONE if place < len(word) else " ") * len(gap)]
            position += 1
        if (
            position <= len(gaps)
            and gaps[position - 1].strip() in ("'", ".", "-")
            and _is_joiner(gaps[position - 1], inside)
        ):
            closed[-1] = gaps[position - 1].replace(" ", GONE)
    return "".join(closed)


def _is_joiner(gap: str, inside: set[str]) -> bool:
    """The mark in "d o n ' t" or "e - m a i l" was spaced like a letter, and is part of the word."""
    return inside == {" "} and len(gap) == 3 and gap[0] == gap[2] == " "


def _letter_gaps(gaps: list[str]) -> set[str]:
    """The gaps that stand inside words: the commonest, or any without a space if they vary."""
    counts = Counter(gap for gap in gaps if len(gap) <= _LONGEST_GAP and gap != ", ")
    if not counts:
        return set()
    commonest = max(counts, key=lambda gap: (counts[gap], -len(gap)))
    narrow = {gap for gap in counts if not any(map(str.isspace, gap))}
    if counts[commonest] * 2 > len(gaps):
        return narrow if commonest in narrow and " " in counts else {commonest}
    return narrow | {commonest} if len(gaps) > _LONGEST_WORD else narrow | {commonest} | ({" "} & set(counts))


def _cut(letters: str) -> list[str]:
    """Cut letters into the likeliest English words, when no gap tells where words end."""
    if len(letters) < _SHORTEST_TO_CUT or not letters.isascii():
        return [letters]
    words: list[str] = []
    for run in _RUNS.finditer(letters):
        found = english_words().cut(run[0]) if run[0].isalpha() else [run[0]]
        words += found
        if len(found) > _MOST_WORDS_A_RUN and run.end() < len(letters):
            words.append(letters[run.end() :])  # it is not English, and cutting is slow
            break
    is_unknown_word = len(letters) <= _LONGEST_WORD and len(letters) < 2.5 * len(words)
    return [letters] if is_unknown_word or "".join(words) != letters else words
