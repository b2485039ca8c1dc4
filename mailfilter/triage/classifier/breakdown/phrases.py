"""Joins neighbouring words that pull the same way into phrases, as they were written."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from mailfilter.mail.tokens import Span, plain_spelling

MOST_UNITS = 5
LONGEST_UNSPACED = 16
"""In characters. Scripts without spaces would otherwise give whole clauses."""
OCCURRENCES_TRIED = 5
KEEP = 0.2
"""Each unit of a phrase must add this much of its strongest word's weight, on average."""

_PAUSE = re.compile(r"[\n.!?:;<>|()\[\]{}=*/\"“”。、，！？：（）「」『』【】]|,\s|\s{3}|.{8}")
_FRAME = re.compile(
    r"^[>\s]{0,20}(?:from|sent|date|to|cc|subject|url|差出人|送信日時|宛先|件名) ?[:：]"
    r"|(?:wrote|writes|said|書きました) ?[:：]|--\s?original message",
    re.IGNORECASE,
)
_FRAME_REACH = 200
_HIRAGANA = re.compile("[\u3041-\u309f]")
_HONORIFICS = ("お", "ご")
_OF = "の"
_NEVER_LAST = frozenset(["a", "an", "the", "and", "or", "of", "to", "your"])


@dataclass(frozen=True, slots=True)
class Phrase:
    start: int
    end: int
    words: tuple[str, ...]
    """Those that count here. A word counts once, so one that another phrase has taken is not among them."""


@dataclass(slots=True)
class _Unit:
    """What a reader takes for one word: `10,000`, or a Japanese word with its particles and endings."""

    start: int
    end: int
    words: list[str]
    is_taken: bool = False


def find_phrases(text: str, spans: Sequence[Span], weights: Mapping[str, float]) -> list[Phrase]:
    """Each weighed word that stands in the text is in exactly one. The strongest words choose first."""
    occurrences: dict[str, list[tuple[list[_Unit], int]]] = defaultdict(list)
    for clause in _clauses(text, spans):
        for index, unit in enumerate(clause):
            for word in unit.words:
                occurrences[word].append((clause, index))
    free = {word: weight for word, weight in weights.items() if word in occurrences}
    phrases = []
    for word in sorted(free, key=lambda word: -abs(weights[word])):
        if word in free:
            tried = occurrences[word][:OCCURRENCES_TRIED]
            runs = [run for clause, index in tried for run in _runs_around(clause, index, text)]
            best = max(runs, key=lambda run: _worth(run, free, weights[word]))
            words = _free_words(best, free)
            phrases.append(Phrase(best[0].start, best[-1].end, words))
            for taken in words:
                del free[taken]
            for unit in best:
                unit.is_taken = True
    return phrases


def is_in_frame(phrase: Phrase, text: str) -> bool:
    """Whether a mail program wrote its line, as it does "On Friday, Tom wrote:" and a quoted header."""
    before = text[max(phrase.start - _FRAME_REACH, 0) : phrase.start].rpartition("\n")[2]
    onwards = text[phrase.start : phrase.end + _FRAME_REACH].partition("\n")[0]
    return bool(_FRAME.search(before + onwards))


def _runs_around(clause: list[_Unit], index: int, text: str) -> Iterator[list[_Unit]]:
    """The shortest first, so that it wins a tie."""
    yield [clause[index]]
    for length in range(2, min(MOST_UNITS, len(clause)) + 1):
        for first in range(max(index - length + 1, 0), min(index, len(clause) - length) + 1):
            run = clause[first : first + length]
            written = text[run[0].start : run[-1].end]
            is_short = len(written) <= LONGEST_UNSPACED or not _HIRAGANA.search(written)
            if is_short and run[-1].words[-1] not in _NEVER_LAST and not any(unit.is_taken for unit in run):
                yield run


def _worth(run: list[_Unit], free: Mapping[str, float], seed: float) -> float:
    pull = sum(free[word] for word in _free_words(run, free))
    return (pull if seed > 0 else -pull) - KEEP * abs(seed) * len(run)


def _free_words(run: list[_Unit], free: Mapping[str, float]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for unit in run for word in unit.words if word in free))


def _clauses(text: str, spans: Sequence[Span]) -> list[list[_Unit]]:
    clauses: list[list[_Unit]] = []
    for span in spans:
        word = plain_spelling(span.token)
        unit, last = _Unit(span.start, span.end, [word]), clauses[-1][-1] if clauses else None
        if last is None or _PAUSE.search(text, last.end, span.start):
            clauses.append([unit])
        elif _goes_on(last, unit, text):
            last.end = span.end
            last.words.append(word)
        else:
            clauses[-1].append(unit)
    return clauses


def _goes_on(last: _Unit, unit: _Unit, text: str) -> bool:
    before, word = last.words[-1], unit.words[0]
    if unit.end - last.start > LONGEST_UNSPACED or _has_space(text[last.end : unit.start]):
        return False
    if before in _HONORIFICS or word in _HONORIFICS:
        return before in _HONORIFICS
    return before == _OF or bool(_HIRAGANA.match(word)) or not _HIRAGANA.match(before[-1])


def _has_space(written: str) -> bool:
    return any(map(str.isspace, written))
