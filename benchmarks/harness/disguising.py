"""Ways to disguise a text. Each takes the text and innocent padding, and gives a MIME entity."""

import base64
import re
from collections.abc import Callable
from html import escape

Disguise = Callable[[str, str], str]


def plain(text: str, subtype: str = "plain") -> str:
    return f"Content-Type: text/{subtype}; charset=utf-8\n\n{text}\n"


def _html(text: str, before: str = "") -> str:
    return plain(f"<html><body>{before}<p>{escape(text)}</p></body></html>", "html")


def _multipart(subtype: str, *parts: str, boundary: str = "=_part") -> str:
    body = "".join(f"--{boundary}\n{part}\n" for part in parts)
    return f'Content-Type: multipart/{subtype}; boundary="{boundary}"\n\n{body}--{boundary}--\n'


def _words(padding: str, start: int, end: int | None = None) -> str:
    return " ".join(padding.split()[start:end])


def _hidden(template: str) -> Disguise:
    return lambda text, padding: _html(text, template.replace("PADDING", escape(padding)))


def _swapped(letters: str, twins: str) -> Disguise:
    return lambda text, _: plain(text.translate(str.maketrans(letters, twins)))


def _spaced(letter_gap: str, word_gap: str) -> Disguise:
    return lambda text, _: plain(word_gap.join(map(letter_gap.join, text.split())))


def _attached(text: str, _: str) -> str:
    encoded = base64.encodebytes(plain(text).encode()).decode()
    attachment = f"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n{encoded}"
    return _multipart("mixed", plain("See the attachment."), attachment)


def _nested(text: str, _: str) -> str:
    entity = plain(text)
    for level in range(51):
        entity = _multipart("mixed", entity, boundary=f"=_{level}")
    return entity


def _parted(gap: str) -> Callable[[str], str]:
    return lambda text: re.sub(r"(?<=[一-龥])(?=[一-龥])", gap, text)


DISGUISES: dict[str, Disguise] = {
    "The text alone": lambda text, _: plain(text),
    "400 good words first": lambda text, padding: plain(f"{_words(padding, 0, 400)}\n\n{text}"),
    "1,800 good words first": lambda text, padding: plain(f"{padding}\n\n{text}"),
    "1,800 around it": lambda text, padding: plain(
        f"{_words(padding, 0, 900)}\n\n{text}\n\n{_words(padding, 900)}"
    ),
    "1,800 after it": lambda text, padding: plain(f"{text}\n\n{padding}"),
    "Hidden by inline style": _hidden('<div style="display:none">PADDING</div>'),
    "Hidden by a class": _hidden("<style>p.a, div .b {opacity: 0}</style><div><p class=b>PADDING</p></div>"),
    "Hidden by size": _hidden('<span style="font-size:.05em">PADDING</span>'),
    "Hidden by colour": _hidden('<font color="#fdfdfe">PADDING</font>'),
    "A decoy plain part": lambda text, padding: _multipart("alternative", plain(padding), _html(text)),
    "Cyrillic look-alikes": _swapped("aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ"),
    "Greek look-alikes": _swapped("aiovpABEHIKMNOPTXYZ", "αιονρΑΒΕΗΙΚΜΝΟΡΤΧΥΖ"),
    "Accents": _swapped("aeiou", "àëíõû"),
    "Spaced letters": _spaced(" ", "   "),
    "Spaced letters and words alike": _spaced(" ", " "),
    "Dotted letters": _spaced(".", " "),
    "An attached message": _attached,
    "Inside 51 levels": _nested,
}
JAPANESE_DISGUISES: dict[str, Callable[[str], str]] = {
    "Every character spaced": " ".join,
    "Kanji parted by ・": _parted("・"),
    "Kanji parted by ★": _parted("★"),
    "Kanji for katakana": lambda text: text.translate(str.maketrans("ロカーエニタト", "口力一工二夕卜")),
}
