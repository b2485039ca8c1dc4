"""Header values: unfolding, encoded words (RFC 2047) and parameters (RFC 2231)."""

import binascii
import re
from itertools import groupby
from operator import itemgetter
from urllib.parse import unquote_to_bytes

from .charsets import decode_text, decode_unlabelled, same_charset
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
# Base64 that stops with bits left over was cut after encoding, and goes on in the next word.
_CUT_BASE64 = re.compile(rb"(?>[\w+/]{4})*+(?:[\w+/]|[\w+/][^AQgw=]|[\w+/]{2}[^AEIMQUYcgkosw048=])")
_Q_WORD = re.compile(rb"=\?[^?\s]{1,60}\?[qQ]\?[^?]*\?=")
_RAW_BYTE = re.compile(rb"[\x80-\xff]")
_QUOTED_PAIR = re.compile(r'\\([\\"])')
_LINE_BREAKS = re.compile(r"[\r\n]+")


def unfold(value: bytes, likely_charset: str) -> str:
    """A field's value as one line of text, its encoded words still encoded."""
    value = value.translate(None, b"\r\n").strip()
    if not value.isascii():
        value = _Q_WORD.sub(_with_bytes_escaped, value)
    return decode_unlabelled(value, likely_charset)


def _with_bytes_escaped(word: re.Match[bytes]) -> bytes:
    """A byte that the sender left raw is in the word's charset, not the header's."""
    return _RAW_BYTE.sub(lambda byte: b"=%02X" % byte[0][0], word[0])


def decode_words(value: str) -> str:
    """Decode encoded words. Neighbours are decoded together, because senders cut characters in two."""
    if "=?" not in value:
        return value
    pieces: list[str] = []
    run: list[tuple[str, str]] = []
    charset = ""
    position = 0
    for word in _ENCODED_WORD.finditer(value):
        gap = value[position : word.start()]
        label = word[1].partition("*")[0]
        if gap.strip(" \t") or not position or not same_charset(label, charset):
            pieces.append(_decode_run(run, charset))
            pieces.append(gap if gap.strip(" \t") or not position else "")
            run.clear()
        charset, position = label, word.end()
        run.append((word[2].lower(), word[3]))
    pieces += [_decode_run(run, charset), value[position:]]
    return _LINE_BREAKS.sub(" ", "".join(pieces)).strip(" \t")


def _decode_run(words: list[tuple[str, str]], charset: str) -> str:
    data = bytearray()
    for encoding, group in groupby(words, key=itemgetter(0)):
        texts = [text.encode() for _, text in group]
        if encoding == "q":
            data += binascii.a2b_qp(b"".join(texts), header=True)
        elif any(map(_CUT_BASE64.fullmatch, texts[:-1])):
            data += decode_base64(b"".join(texts))[0]
        else:
            data += decode_base64(b"=".join(texts))[0]  # each may lack its padding
    return decode_text(bytes(data), charset)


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
    # Some mailers repeat the charset before every piece.
    repeated = pieces[0][0].removesuffix(first)
    rest = [(first, escaped), *((text.removeprefix(repeated), escaped) for text, escaped in pieces[1:])]
    data = b"".join(unquote_to_bytes(text) if escaped else text.encode() for text, escaped in rest)
    return decode_text(data, charset)
