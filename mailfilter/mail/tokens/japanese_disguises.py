"""Japanese words that are parted (当・選) or misspelled by shape (メ一ル). Offsets stay, as in `spacing`.

A change is made only where the dictionary then finds a word, so lists and names survive.
"""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from .japanese import KANA, KANJI, is_known_word, japanese_words
from .spacing import GONE

_SCRIPT = f"{KANA}{KANJI}"
_GAP = r"(?:[ ./\\|*_+=~^\-・·•‐※×\u2500-\u27bf]{1,3})"
_GAPS = re.compile(f"({_GAP})")
_PARTED = re.compile(rf"(?<![{_SCRIPT}])[{_SCRIPT}]++(?>{_GAP}[{_SCRIPT}]++)++")
_HAS_GAP = re.compile(rf"{_GAP}[{_SCRIPT}]")
_HIRAGANA = re.compile(r"[\u3041-\u309e]+")
_NUMERALS = "一二三四五六七八九十百千"
# Single characters that are commonly listed side by side.
_LISTED = (
    "月火水木金土日祝",
    "東西南北",
    "春夏秋冬",
    "大中小高",
    "上中下左右前後",
    "日米中韓英独仏露欧",
    "男女",
    _NUMERALS,
)
_ALL_SPACED = 6

_KANJI_TWINS, _KANA_TWINS = "口力一工二夕卜八才千", "ロカーエニタトハオチ"
_SWAP = dict(zip(_KANJI_TWINS + _KANA_TWINS, _KANA_TWINS + _KANJI_TWINS, strict=True))
_KATAKANA = r"\u30a1-\u30fa\u30fc"
_MIXED = re.compile(rf"[{_KATAKANA}{_KANJI_TWINS}]{{2,}}")
_KANJI_TWIN = re.compile(f"[{_KANJI_TWINS}]")
_HAS_KATAKANA = re.compile(f"[{_KATAKANA}]")
_TO_KANA = str.maketrans(_KANJI_TWINS, _KANA_TWINS)
_LONE_KANA = re.compile(rf"[{_KANA_TWINS}](?<![{_KATAKANA}].)(?![{_KATAKANA}])(?![月所国年条])")
_TWO_KANJI = re.compile(f"[{KANJI}]{{2}}")
_IS_JAPANESE = re.compile(f"[{_SCRIPT}]")
_LONGEST_WORD = 20


def read_japanese(folded: str) -> str:
    if not _IS_JAPANESE.search(folded):
        return folded
    folded = _LONE_KANA.sub(
        _as_kanji, _MIXED.sub(_as_katakana, folded) if _KANJI_TWIN.search(folded) else folded
    )
    return _PARTED.sub(_joined, folded) if _HAS_GAP.search(folded) else folded


def _joined(stretch: re.Match[str]) -> str:
    pieces = _GAPS.split(stretch[0])
    runs = pieces[::2]
    whole = "".join(runs)
    if len(runs) >= _ALL_SPACED and len(whole) < 1.2 * len(runs) and not _is_list(whole):
        return _GAPS.sub(lambda gap: GONE * len(gap[0]), stretch[0])
    ends = [0, *accumulate(map(len, japanese_words(whole)))]
    for index, at in enumerate(accumulate(map(len, runs[:-1]))):
        before, after = bisect_right(ends, at) - 1, min(bisect_left(ends, at), len(ends) - 1)
        word = whole[ends[before] : ends[after]]
        is_chipped = 1 in (at - ends[before], ends[after] - at) or not (
            is_known_word(whole[ends[before] : at]) and is_known_word(whole[at : ends[after]])
        )
        if word and is_chipped and not (_HIRAGANA.fullmatch(word) or _is_list(word)) and is_known_word(word):
            pieces[2 * index + 1] = GONE * len(pieces[2 * index + 1])
    return "".join(pieces)


def _is_list(characters: str) -> bool:
    return any(set(characters) <= set(listed) for listed in _LISTED)


def _as_katakana(match: re.Match[str]) -> str:
    run, text = match[0], match.string
    if len(run) > _LONGEST_WORD or not _KANJI_TWIN.search(run):
        return run
    # A twin at either end may belong to the neighbouring word, as in 入力データ and スタッフ一同.
    before, after = text[max(match.start() - 1, 0) : match.start()], text[match.end() : match.end() + 1]
    start = int(run[0] == "一" or (run[0] in _KANJI_TWINS and is_known_word(before + run[0], 2)))
    is_counting = run[-1] in _NUMERALS and bool(_TWO_KANJI.match(run[-1] + after) or after == "つ")
    end = len(run) - (is_counting or (run[-1] in _KANJI_TWINS and is_known_word(run[-1] + after, 2)))
    inner = run[start:end]
    if not _HAS_KATAKANA.search(inner) or is_known_word(inner):
        return run
    pieces, position = [run[:start]], start
    for word in japanese_words(inner.translate(_TO_KANA)):
        written = run[position : position + len(word)]
        pieces.append(word if is_known_word(word, 3) and not is_known_word(written) else written)
        position += len(word)
    return "".join(pieces) + run[position:]


def _as_kanji(match: re.Match[str]) -> str:
    text, at, kanji = match.string, match.start(), _SWAP[match[0]]
    if kanji == "一" and not _IS_JAPANESE.match(text, at + 1):
        return match[0]  # a drawn-out ending, as in 無理ー
    pairs = (text[max(at - 1, 0) : at] + kanji, kanji + text[at + 1 : at + 2])
    return kanji if any(_TWO_KANJI.match(pair) and is_known_word(pair) for pair in pairs) else match[0]
