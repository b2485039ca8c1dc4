"""The one place where bytes become text. Labels, decoders and detection are all the libraries'."""

import codecs
import encodings
import encodings.aliases
import re
from functools import lru_cache

import webencodings
from turbohtml.detect import detect

# The WHATWG decoder rejects an escape that another follows at once, as joined pieces of mail have them.
_IDLE_ESCAPE = re.compile(rb"\x1b(?:\([BJI]|\$[@B])(?=\x1b[($])")
_SURROGATE = re.compile("[\ud800-\udfff]")
_PYTHON_CHARSETS = frozenset(encodings.aliases.aliases.values())
_ISO_2022_JP = "whatwg-iso-2022-jp"
_LONGEST_LABEL = 40
_SHIFT_OR_ESCAPE = re.compile(rb"\x0e([^\x0f\x1b]*)\x0f?|\x1b\)I|(\x1b(?:\([BJI]|\$[@B]))")
_KANA = re.compile(rb"[!-_]+")
_ROMAN_WITH_KANA = re.compile(rb"\x1b\([JI][^\x1b\x80-\xa0\xe0-\xff]*(?=\x1b|\Z)")
_EIGHT_BIT_KANA = re.compile(rb"[\xa1-\xdf]+")
_UNASSIGNED = re.compile("[\x80-\x9f]")

# Other text is all but never valid in these, so the detector's word counts for more than a label.
_SELF_EVIDENT = ("UTF-8", "ISO-2022-JP")
# These reject most other text. A single-byte charset takes any, so a guess at one would hide the damage.
_MULTI_BYTE = ("Shift_JIS", "EUC-JP", "EUC-KR", "GBK", "gb18030", "Big5")
# Any bytes are valid Latin-1, but Western text that is read in one of these has next to no hiragana.
_JAPANESE = ("Shift_JIS", "EUC-JP")
_HIRAGANA = re.compile("[ぁ-ん]")
# A short word in one of these can be valid UTF-8 by chance.
_LIKE_UTF_8 = frozenset(f"whatwg-{name}" for name in ("utf-8", "euc-jp", "euc-kr", "gbk", "gb18030", "big5"))
_A_FEW_MARKS, _A_FEW_HIRAGANA = 2, 3
_PAST_META = b" " * 1024  # the detector believes a <meta> in the first 1,024 bytes, which is one more label


def decode_text(data: bytes, label: str = "") -> str:
    """Decode by the charset label, or by what the detector finds where the label is missing or wrong.

    Bytes that neither can read become U+FFFD.
    """
    codec = _codec(label[:_LONGEST_LABEL])
    if b"\x0e" in data and (codec == _ISO_2022_JP or (codec is None and b"\x1b$B" in data)):
        data = _without_shifts(data)
    has_escape = b"\x1b" in data
    if has_escape and codec in (_ISO_2022_JP, None) and not data.isascii():
        data = _ROMAN_WITH_KANA.sub(_with_seven_bit_kana, data)
    if codec == _ISO_2022_JP and not has_escape:
        codec = None  # without an escape this is ASCII, which says nothing about 8-bit bytes
    elif codec in (_ISO_2022_JP, None) and has_escape:
        data = _IDLE_ESCAPE.sub(b"", data)
    text = _decode(data, codec)
    if not codec or not codec.startswith("whatwg-") or "utf-16" in codec:
        return text
    marks = text.count("\ufffd")
    if not marks and "\x1b" not in text and (data.isascii() or codec in _LIKE_UTF_8):
        return text
    data = _IDLE_ESCAPE.sub(b"", data)
    found = detect(_PAST_META + data)
    if found.encoding in _SELF_EVIDENT or (marks > _A_FEW_MARKS and found.encoding in _MULTI_BYTE):
        return _decode(data, found.codec)
    if found.encoding in _JAPANESE and found.codec != codec:
        japanese = _decode(data, found.codec)
        if len(set(_HIRAGANA.findall(japanese))) > _A_FEW_HIRAGANA:
            return japanese
    return text.replace("\x1b$", "\ufffd$")


def _without_shifts(data: bytes) -> bytes:
    """Respell the half-width kana that CP50222 puts between SO and SI with the escapes of ISO-2022-JP."""
    current = b"\x1b(B"

    def respell(found: re.Match[bytes]) -> bytes:
        nonlocal current
        current = found[2] or current
        if found[1] is None:
            return found[2] or b""
        return b"\x1b(B" + _KANA.sub(b"\x1b(I\\g<0>\x1b(B", found[1]) + current

    return _SHIFT_OR_ESCAPE.sub(respell, data).replace(b"\x0f", b"")


def _with_seven_bit_kana(stretch: re.Match[bytes]) -> bytes:
    """JIS X 0201 has half-width kana in its upper half, and some mailers send them so."""
    escape = stretch[0][:3]
    return _EIGHT_BIT_KANA.sub(
        lambda kana: b"\x1b(I" + bytes(code & 0x7F for code in kana[0]) + escape, stretch[0]
    )


def _decode(data: bytes, codec: str | None) -> str:
    try:
        text: str = webencodings.decode(data, _encoding(codec or detect(data).codec or "utf-8"))[0]
    except RuntimeError:  # CPython's ISO-2022-JP-2 decoder raises this on a bad single shift
        return decode_text(data)
    if codec == "whatwg-windows-1252" and not text.isascii():
        text = _UNASSIGNED.sub("\ufffd", text)
    if codec == "utf_7":  # the only decoder that lets half a surrogate pair through
        text = _SURROGATE.sub("\ufffd", text)
    return text.replace("\0", "").replace("\ufeff", "")


def decode_unlabelled(data: bytes, likely_label: str) -> str:
    """Decode a raw header, which has no label: the body's stands in unless the detector is certain."""
    if data.isascii() and b"\x1b" not in data:
        return data.decode("ascii").replace("\0", "")
    is_certain = detect(_IDLE_ESCAPE.sub(b"", data)).encoding in _SELF_EVIDENT
    return decode_text(
        data, "" if is_certain or likely_label.startswith(("utf", "iso-2022")) else likely_label
    )


def same_charset(label: str, other: str) -> bool:
    return _codec(label[:_LONGEST_LABEL]) == _codec(other[:_LONGEST_LABEL])


@lru_cache(maxsize=256)
def _codec(label: str) -> str | None:
    """The codec for a WHATWG label, else for a label that only mail uses, such as cp932 or UTF-7."""
    name = encodings.normalize_encoding(label.encode("ascii", "replace").decode().lower())
    name = encodings.aliases.aliases.get(name, name)
    if name == "ascii":  # the default of mailers that never looked, so it says nothing
        return None
    web = webencodings.lookup(label) or webencodings.lookup(name.replace("_", "-"))
    if web and web.name not in ("replacement", "x-user-defined"):
        return f"whatwg-{web.name}"
    if name not in _PYTHON_CHARSETS:
        return None
    try:
        b"a".decode(name, "replace")
    except LookupError:  # zlib, rot13 and the like are codecs, but not charsets
        return None
    return name


@lru_cache(maxsize=256)
def _encoding(codec: str) -> object:
    return webencodings.Encoding(codec, codecs.lookup(codec))
