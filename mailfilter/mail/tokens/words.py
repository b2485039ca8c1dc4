"""The words of a text, in any script."""

import re
from collections.abc import Iterator
from itertools import islice

from ..faults import tolerating_faults
from .folding import fold
from .japanese import KANA, KANJI, japanese_words
from .unmasking import unmask

MAX_BODY_WORDS = 10_000
MAX_WORD_LENGTH = 40

# Text is read a block at a time, so that a long message costs no more than its first words.
_BLOCK_LENGTH = 3000
_MAX_BLOCKS = 60
_BLOCK_START = re.compile(r"[^\W_\u115f\u1160\u3164\uffa0]|[$€£¥＄￥\u3200-\u33ff\U0001f150-\U0001f189]")
_BLOCK_END = re.compile(r"[!-~。、]\s|\n\r?\n")

# Thai, Lao, Myanmar, Khmer and Hangul: scripts whose spaces, if any, do not part words.
_UNSPACED = r"\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\uac00-\ud7a3"
# The vowel signs and accents that `\w` leaves out.
_MARKS = r"\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"


def _word_pattern(letters: str) -> re.Pattern[str]:
    """Two characters or more, keeping prices, host names and contractions whole, and cut to length."""
    inside = rf"[{letters}$'.\-]{{0,{MAX_WORD_LENGTH - 2}}}"
    return re.compile(rf"([{letters}$]{inside}[{letters}$%])[{letters}]*+")


_ASCII_WORD = _word_pattern("a-z0-9_")
_WORD = _word_pattern(rf"\w€£¥{_MARKS}")
_RUN = re.compile(rf"([{KANA}{KANJI}]+)|([{_UNSPACED}]+)")


def words(text: str, limit: int = MAX_BODY_WORDS) -> list[str]:
    """The first words of a text, folded and without disguise, with repeats."""
    found: list[str] = []
    for _, block in blocks(text):
        found += _words_of_block(block, limit - len(found))
        if len(found) >= limit:
            break
    return found[:limit]


def is_too_long(text: str) -> bool:
    """Whether `words` leaves some of it unread."""
    fewest_bytes = 3 * MAX_BODY_WORDS
    if len(text) < fewest_bytes and len(fold(text).encode()) < fewest_bytes:
        return False
    end = max((start + len(block) for start, block in blocks(text)), default=0)
    return bool(_BLOCK_START.search(text, end)) or len(words(text, MAX_BODY_WORDS + 1)) > MAX_BODY_WORDS


def _words_of_block(block: str, limit: int) -> list[str]:
    with tolerating_faults():
        folded = unmask(block)
        if folded.isascii():
            return _ASCII_WORD.findall(folded)
        if _RUN.search(folded):
            return [word for _, word in islice(placed_words(folded), limit)]
        return _WORD.findall(folded)
    return _WORD.findall(block.lower())


def blocks(text: str) -> Iterator[tuple[int, str]]:
    """The stretches of a text that are read, each with its offset. Padding between them is skipped."""
    end = 0
    for _ in range(_MAX_BLOCKS):
        if len(text) - end <= _BLOCK_LENGTH:
            yield end, text[end:]
            return
        first = _BLOCK_START.search(text, end)
        if not first:
            return
        start = first.start()
        gap = _BLOCK_END.search(text, start + _BLOCK_LENGTH, start + 2 * _BLOCK_LENGTH)
        end = gap.end() if gap else start + 2 * _BLOCK_LENGTH
        yield start, text[start:end]


def placed_words(folded: str) -> Iterator[tuple[int, str]]:
    """Each word of folded text, after its offset there."""
    position = 0
    for run in _RUN.finditer(folded):
        if run.start() - position > 1:
            yield from _spaced_words(folded, position, run.start())
        position = run.start()
        if run[1]:
            for word in japanese_words(run[1]):
                yield position, word[:MAX_WORD_LENGTH]
                position += len(word)
        else:
            yield from enumerate(_pairs(run[2]), position)
        position = run.end()
    yield from _spaced_words(folded, position, len(folded))


def _spaced_words(folded: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    return ((match.start(), match[1]) for match in _WORD.finditer(folded, start, end))


def _pairs(run: str) -> list[str]:
    return [run[index : index + 2] for index in range(max(len(run) - 1, 1))]
