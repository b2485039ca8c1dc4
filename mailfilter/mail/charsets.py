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


def decode_text(data: bytes, label: str = "") -> str:
    """Decode by the charset label or, where that names no charset, by what the detector finds."""
    codec = _codec(label[:_LONGEST_LABEL])
    if codec == _ISO_2022_JP and b"\x1b" not in data:
        codec = None  # without an escape this is ASCII, which says nothing about 8-bit bytes
    elif codec in (_ISO_2022_JP, None) and b"\x1b" in data:
        data = _IDLE_ESCAPE.sub(b"", data)
    try:
        text: str = webencodings.decode(data, _encoding(codec or detect(data).codec or "utf-8"))[0]
    except RuntimeError:  # CPython's ISO-2022-JP-2 decoder raises this on a bad single shift
        return decode_text(data)
    if codec == "utf_7":  # the only decoder that lets half a surrogate pair through
        text = _SURROGATE.sub("\ufffd", text)
    return text.replace("\0", "").replace("\ufeff", "")


def decode_unlabelled(data: bytes, likely_label: str) -> str:
    """Decode a raw header, which has no label: the body's stands in unless the detector is certain."""
    if data.isascii() and b"\x1b" not in data:
        return data.decode("ascii").replace("\0", "")
    is_certain = detect(_IDLE_ESCAPE.sub(b"", data)).encoding in ("UTF-8", "ISO-2022-JP")
    return decode_text(
        data, "" if is_certain or likely_label.startswith(("utf", "iso-2022")) else likely_label
    )


def same_charset(label: str, other: str) -> bool:
    return _codec(label[:_LONGEST_LABEL]) == _codec(other[:_LONGEST_LABEL])


@lru_cache(maxsize=256)
def _codec(label: str) -> str | None:
    """The codec for a WHATWG label, else for a label that only mail uses, such as cp932 or UTF-7."""
    name = encodings.normalize_encoding(label.lower())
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
