"""Japanese in Latin letters, for places that must be ASCII."""

import re
import unicodedata

from .tokens.japanese import KANA, KANJI, japanese_words, reading_of

_JAPANESE = re.compile(f"[{KANA}{KANJI}]+")
# Unicode names the kana in the Kunrei system.
_HEPBURN = {"si": "shi", "ti": "chi", "tu": "tsu", "hu": "fu", "zi": "ji", "di": "ji", "du": "zu"}
_LONG_VOWEL = re.compile(r"([aiueo])(?:\1|(?<=o)u)")
_JOINS = [
    (r"(sh|ch|j)i<y?(\w)>", r"\1\2"),
    (r"[aiueo]<(y?[aiueo])>", r"\1"),
    (r"<tsu>(?=([bdfghjkprstz]))", r"\1"),
    (r"<tsu>(?=c)", "t"),
    (r"([aiueo])ー", r"\1\1"),
    (r"[<>ー]", ""),
]


def in_ascii(text: str) -> str:
    """Japanese as it is read, in brackets. Any other letter is escaped, so that a look-alike shows."""
    return (
        _JAPANESE.sub(lambda run: f"[{_romaji(reading_of(run[0]))}]", text).encode("unicode_escape").decode()
    )


def readings_of(text: str) -> list[str]:
    """Each Japanese word as a domain would spell it, with long vowels written once."""
    words = (word for run in _JAPANESE.findall(text) for word in japanese_words(run))
    return [_LONG_VOWEL.sub(r"\1", _romaji(reading_of(word))) for word in words]


def _romaji(kana: str) -> str:
    spelt = "".join(map(_syllable, kana))
    for pattern, joined in _JOINS:
        spelt = re.sub(pattern, joined, spelt)
    return spelt


def _syllable(character: str) -> str:
    """A small kana, which changes its neighbour, is put in angle brackets."""
    found = re.fullmatch(
        r"(?:hiragana|katakana) letter (small )?(\w+)", unicodedata.name(character, "").lower()
    )
    if not found:
        return character
    sound = _HEPBURN.get(found[2], found[2])
    return f"<{sound}>" if found[1] else sound
