"""Header values: unfolding, encoded words (RFC 2047) and parameters (RFC 2231)."""

import binascii
import re
from urllib.parse import unquote_to_bytes

from .charsets import decode_text, decode_unlabelled
from .transfer import decode_base64

# A word that was cut short runs to the next word or to the end, so a match never fails after scanning.
_ENCODED_WORD = re.compile(
    r"=\?([^?\s]{0,60})\?([bq])\?(.*?)(?:\?=(?![0-9A-F]{2}[^?\s]{0,75}\?=)|(?==\?[\w-]{1,60}\?[bq]\?)|\Z)",
    re.I | re.S,
)
_PARAMETER = re.compile(
    r"""(?<![^;\s"])([\w.-]{1,60})(?:\*([0-9]{1,6}))?(\*)?\s*=\s*"""
    r"""(?:"([^"\\]*(?:\\.[^"\\]*)*)"?|((?:[^;\s]+|\s+(?=[^;\s])(?![\w*-]{1,70}=)){0,200}))""",
    re.S,
)
_QUOTED_PAIR = re.compile(r'\\([\\"])')
_LINE_BREAKS = re.compile(r"[\r\n]+")


def unfold(value: bytes, likely_charset: str) -> str:
    """A field's value as one line of text, its encoded words still encoded."""
    return decode_unlabelled(value.translate(None, b"\r\n").strip(), likely_charset)


def decode_words(value: str) -> str:
    """Decode encoded words. Neighbours are decoded together, because senders cut characters in two."""
    if "=?" not in value:
        return value
    pieces: list[str] = []
    pending = bytearray()
    charset = ""
    position = 0
    for word in _ENCODED_WORD.finditer(value):
        gap = value[position : word.start()]
        label = word[1].partition("*")[0].lower()
        if gap.strip(" \t") or label != charset or not position:
            pieces.append(decode_text(bytes(pending), charset))
            pieces.append(gap if gap.strip(" \t") or not position else "")
            pending.clear()
        charset, position, encoded = label, word.end(), word[3].encode()
        pending += decode_base64(encoded)[0] if word[2] in "bB" else binascii.a2b_qp(encoded, header=True)
    pieces += [decode_text(bytes(pending), charset), value[position:]]
    return _LINE_BREAKS.sub(" ", "".join(pieces)).strip(" \t")


def parameters(value: str) -> dict[str, str]:
    """The parameters of a Content-Type or Content-Disposition, with RFC 2231 pieces joined and decoded."""
    found: dict[str, str] = {}
    extended: dict[str, dict[int, tuple[str, bool]]] = {}
    for name, number, star, quoted, bare in _PARAMETER.findall(value):
        text = _QUOTED_PAIR.sub(r"\1", quoted) if "\\" in quoted else quoted or bare
        if number or star:
            extended.setdefault(name.lower(), {}).setdefault(int(number or 0), (text, bool(star)))
        else:
            found.setdefault(name.lower(), text)
    for name, pieces in extended.items():
        found[name] = _join([pieces[number] for number in sorted(pieces)]) or found.get(name, "")
    return found


def _join(pieces: list[tuple[str, bool]]) -> str:
    if not any(escaped for _, escaped in pieces):
        return "".join(text for text, _ in pieces)
    charset = ""
    first, escaped = pieces[0]
    if escaped and first.count("'") >= 2:
        charset, _language, first = first.split("'", 2)
    rest = [(first, escaped), *pieces[1:]]
    data = b"".join(unquote_to_bytes(text) if escaped else text.encode() for text, escaped in rest)
    return decode_text(data, charset)
