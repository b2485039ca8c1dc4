"""Letters that stand in for others. Every function here keeps the text's length, and so its offsets."""

import re
import unicodedata
from collections import Counter
from functools import cache

_OTHER_ALPHABETS = r"\u0370-\u058f\u13a0-\u13ff\u2c80-\u2cff\ua4d0-\ua4ff\uab70-\uabbf"
# Phonetic letters, small capitals, and letters in black circles and squares.
_ODD_LATIN = r"\u0250-\u02af\u1d00-\u1d2b\ua730\ua731\ua7af\U0001f150-\U0001f189"
_PLAIN_LATIN = r"A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u024f\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d6a3"
_BETWEEN = r"\xad\u0300-\u036f\u200b-\u200f\u2060-\u2069\ufeff"
_SUSPECT = re.compile(f"[{_OTHER_ALPHABETS}{_ODD_LATIN}]")
_FOREIGN = re.compile(f"[{_OTHER_ALPHABETS}]")
_LATIN = re.compile(f"[{_PLAIN_LATIN}{_ODD_LATIN}]")
_WORD = re.compile(f"[{_PLAIN_LATIN}{_ODD_LATIN}{_OTHER_ALPHABETS}{_BETWEEN}]+")
_NAMED_LETTER = re.compile(r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE \w+ LATIN CAPITAL LETTER) (\w)")
# Too unlike for Unicode's list, but read as Latin in a word that has Latin letters.
_ROUGH_TWINS = str.maketrans("вкмнтпишьєяёїεκτηµμωχβς", "bkmhtnuwbereiektnuuwxbc")
_TO_CYRILLIC = str.maketrans("aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ")
_CYRILLIC_WORD = re.compile(r"[\u0400-\u04ff]+")
_NEARBY_WORDS = 3

_ACCENTED = re.compile(r"[\xe0-\xf6\xf8-\xff\u0100-\u024f\u1e00-\u1eff]")
_VIETNAMESE = re.compile(r"[đơư\u1edb-\u1ee3\u1ee9-\u1ef1]")
_ALPHABETS = (
    *("àâæçéèêëîïôœùûüÿ", "äöüé", "áéíóúüñ", "áàâãçéêíóôõú", "àèéìíòóùúïüç", "åäöæøé", "áðéíóúýþæöø"),
    *("ąćęłńóśźż", "áäčďéěíĺľňóôŕřšťúůýž", "áéíóöőúüű", "ăâîșțşţ", "çğıöşüâîû", "čćđšž"),
    *("āčēģīķļņšūžō", "ąčęėįšųūž", "äöõüšž"),
)


def without_lookalikes(text: str) -> str:
    """Spell in Latin the words that only look Latin. Words among real Russian or Greek are left alone."""
    if not _SUSPECT.search(text):
        return text
    twins = _twins()
    words = _WORD.findall(text)
    has_latin = [bool(_LATIN.search(word)) for word in words]
    is_real = [
        not latin and len(word) > 1 and bool(_FOREIGN.search(word.translate(twins)))
        for word, latin in zip(words, has_latin, strict=True)
    ]
    is_latin_text = sum(has_latin) > sum(is_real) + 1 or (
        not any(is_real)
        and any(latin and _FOREIGN.search(word) for word, latin in zip(words, has_latin, strict=True))
    )

    def read(index: int, word: str) -> str:
        if word.isascii():
            return word
        is_among_real = any(is_real[max(index - _NEARBY_WORDS, 0) : index + _NEARBY_WORDS + 1])
        if not has_latin[index]:
            return word.translate(twins) if is_latin_text and not is_among_real else word
        latin = word.translate(twins)
        if _CYRILLIC_WORD.fullmatch(cyrillic := word.translate(_TO_CYRILLIC)) and (
            is_among_real or _FOREIGN.search(latin.translate(_ROUGH_TWINS))
        ):
            return cyrillic
        latin = latin.translate(_ROUGH_TWINS)
        return word if _FOREIGN.search(latin) else latin

    readings = (read(index, word) for index, word in enumerate(words))
    return _WORD.sub(lambda _: next(readings), text)


def without_sprinkled_accents(folded: str) -> str:
    """Drop the accents, if they are many and either fit no one language or sit on most vowels."""
    accented = Counter(_ACCENTED.findall(folded))
    total, plain_vowels = accented.total(), sum(map(folded.count, "aeiou"))
    if total < 3 or total * 8 < plain_vowels or _VIETNAMESE.search(folded):
        return folded
    fitting = max(sum(accented[letter] for letter in alphabet) for alphabet in _ALPHABETS)
    if fitting >= total * 0.8 and (total < 20 or total < 2 * plain_vowels):
        return folded
    return folded.translate({ord(letter): _bare(letter) for letter in accented})


def _bare(letter: str) -> str:
    named = re.match(r"LATIN SMALL LETTER (?:DOTLESS )?(\w)\b", unicodedata.name(letter, ""))
    return named[1].lower() if named else letter


@cache
def _twins() -> dict[int, str]:
    """The Latin letter that each suspect letter imitates, by Unicode's confusables (UTS 39) or by name."""
    twins: dict[int, str] = {}
    for letter, twin in ascii_twins():
        if _SUSPECT.fullmatch(letter) and len(twin) == 1 and twin.isalpha():
            # The list makes one letter of I and l.
            twins[ord(letter)] = "I" if twin == "l" and letter.isupper() else twin
    for code in (
        *range(0x250, 0x2B0),
        *range(0x1D00, 0x1D2C),
        0xA730,
        0xA731,
        0xA7AF,
        *range(0x1F150, 0x1F18A),
    ):
        if named := _NAMED_LETTER.fullmatch(unicodedata.name(chr(code), "")):
            twins[code] = named[1].lower()
    return twins


@cache
def ascii_twins() -> tuple[tuple[str, str], ...]:
    """Each character, with one that it looks like. The whole table takes 6 MB, so it is not kept."""
    from confusable_homoglyphs.utils import load

    return tuple(
        (letter, twin["c"])
        for letter, twins in load("confusables.json").items()
        for twin in twins
        if twin["c"].isascii() and twin["c"].isalnum()
    )
