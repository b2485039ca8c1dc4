"""The other ways to write a Japanese word, which a search also looks for."""

import re
from itertools import islice, product

from .tokens.folding import fold
from .tokens.japanese import KANJI, reading_of, words_and_lemmas

MOST_SPELLINGS = 16
_LONGEST_TEXT = 30
_HONORIFIC = "御"
_KANJI = re.compile(f"[{KANJI}]")
# A kanji, with any okurigana.
_SYLLABLE = re.compile(f"([{KANJI}])([\u3041-\u3096]{{0,3}})")
_WORD = re.compile(f"(?:{_SYLLABLE.pattern}){{1,4}}")
_LONG_VOWEL = re.compile(r"(?<=[\u30a1-\u30fc]{3})ー$")


def spellings(text: str) -> list[str]:
    """None holds another, as a search finds any part of Japanese text: 見積 also stands for 見積り."""
    text = fold(text)
    if len(text) > _LONGEST_TEXT or not (_KANJI.search(text) or _LONG_VOWEL.search(text)):
        return [text]
    words = words_and_lemmas(text)
    if "".join(word for word, _lemma in words) != text:
        return [text]
    if words[0][1] == _HONORIFIC and len(_KANJI.findall(text[1:])) > 1:
        words = words[1:]
    choices = (_written_otherwise(word, lemma) for word, lemma in words)
    found = {"".join(one) for one in islice(product(*choices), MOST_SPELLINGS**2)}
    found = {_LONG_VOWEL.sub("", one) for one in found}
    shortest = (one for one in found if not any(other != one and other in one for other in found))
    return sorted(shortest, key=lambda one: (one not in text, len(one), one))[:MOST_SPELLINGS]


def _written_otherwise(word: str, lemma: str) -> list[str]:
    """With more okurigana or fewer, where the dictionary reads it the same: 打ち合わせ, 打合せ."""
    if not _WORD.fullmatch(word):
        return [word]
    syllables = _SYLLABLE.findall(word)
    fullest = _SYLLABLE.findall(lemma)
    if [kanji for kanji, _kana in fullest] != [kanji for kanji, _kana in syllables]:
        fullest = syllables
    endings = (
        [kanji + ending for ending in _endings(kana, full)]
        for (kanji, kana), (_same, full) in zip(syllables, fullest, strict=True)
    )
    reading = reading_of(word)
    others = ("".join(one) for one in product(*endings))
    return list(
        dict.fromkeys([word, *(one for one in others if len(one) > 1 and reading_of(one) == reading)])
    )


def _endings(kana: str, of_lemma: str) -> list[str]:
    """Okurigana are dropped from the front. An inflected word keeps its own last one."""
    forms = (kana, of_lemma, of_lemma[:-1] + kana[-1:])
    return sorted({form[start:] for form in forms for start in range(len(form) + 1)})
