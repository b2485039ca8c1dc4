"""One spelling for all texts that look alike, after the skeletons of UTS 39."""

import unicodedata
from functools import cache, lru_cache

from mailfilter.mail.tokens.lookalikes import ascii_twins

_SHAPES = str.maketrans("01i力工口卜二一夕八", "ollカエロトニータハ") | {
    hiragana: hiragana + 0x60 for hiragana in range(0x3041, 0x3097)
}
_FILLERS = "\u115f\u1160\u3164\uffa0"  # letters to Unicode, and blank to the eye
_VOICING = "\u3099\u309a"
_FIRST_IDEOGRAPHIC = "\u2e80"


def visible(text: str) -> str:
    """In ordinary widths and letters, without the characters that show nothing."""
    if text.isascii():
        return text
    shown = (one for one in text if unicodedata.category(one) != "Cf" and one not in _FILLERS)
    return unicodedata.normalize("NFKC", "".join(shown)).translate(_small_capitals())


def skeleton(text: str) -> str:
    """Its letters and digits, blind to case, accents and letters borrowed from other scripts."""
    text = text.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", "".join(map(_plain, unicodedata.normalize("NFKD", text))))
    return "".join(filter(str.isalnum, text)).translate(_SHAPES).replace("rn", "m").replace("vv", "w")


def with_latin_capitals(text: str) -> str:
    """A Greek capital nu imitates N, and its small letter v, so capitals must be read before case is lost."""
    return text if text.isascii() else "".join((one.isupper() and _imitated(one)) or one for one in text)


def is_unspaced(text: str) -> bool:
    """Whether it has Chinese, Japanese or Korean letters, whose names need no spaces."""
    return max(text, default="") >= _FIRST_IDEOGRAPHIC


@lru_cache(maxsize=4096)
def _plain(letter: str) -> str:
    if unicodedata.combining(letter) and letter not in _VOICING:
        return ""
    return _imitated(letter) or _imitated(letter.upper()) or letter


def _imitated(letter: str) -> str:
    if letter.isascii() or is_unspaced(letter):
        return ""
    return _latin_twins().get(letter, "")


@cache
def _small_capitals() -> dict[int, str]:
    names = {
        code: unicodedata.name(chr(code), "") for code in (*range(0x250, 0x1D2C), *range(0xA730, 0xA7B0))
    }
    return {
        code: name[-1].lower() for code, name in names.items() if name[:-1] == "LATIN LETTER SMALL CAPITAL "
    }


@cache
def _latin_twins() -> dict[str, str]:
    return {letter: twin.lower() for letter, twin in ascii_twins()}
