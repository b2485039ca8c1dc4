"""Undoes transfer encodings (RFC 2045 section 6), keeping whatever a damaged body still holds."""

import binascii
import re
import string
from itertools import chain

from .pieces import pieces, substitute

_BASE64 = f"{string.ascii_letters}{string.digits}+/=".encode()
_NOT_BASE64 = bytes(set(range(256)) - set(_BASE64))
_PADDED_RUN = re.compile(rb"[^=]+")
# What a mailing list appends: a rule, a line of prose, or any words after a blank line or the padding.
_FOOTER = re.compile(
    rb"\n(?=--|__|[\x80-\xff]{6}|[A-Za-z]{1,15} [a-z]{1,15} )"
    rb"|[\n=]\r?\n(?=[A-Za-z0-9+/=]*(?:[^A-Za-z0-9+/=\s]| +\S))"
)
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]+(?=\r?\n)")
_UUENCODED = re.compile(rb"^begin [0-7]+ .*\n", re.M)


def decode_body(data: bytes, encoding: str, *, is_text: bool) -> tuple[bytes, bool]:
    """The body's own bytes, and whether all of it could be decoded."""
    if encoding == "base64":
        return _base64_body(data, is_text)
    if encoding == "quoted-printable":
        return binascii.a2b_qp(substitute(_PADDED_SOFT_BREAK, b"=", data)), True
    if "uue" in encoding:
        return _uuencoded_body(data)
    return data, True


def decode_base64(data: bytes) -> tuple[bytes, bool]:
    """Decode despite stray characters, and padding that is missing or in the middle."""
    decoded = bytearray()
    whole = True
    for match in _PADDED_RUN.finditer(data.translate(None, _NOT_BASE64)):
        run = match[0]
        if len(run) % 4 == 1:
            run, whole = run[:-1], False
        decoded += binascii.a2b_base64(run + b"==")
    return bytes(decoded), whole


def _base64_body(data: bytes, is_text: bool) -> tuple[bytes, bool]:
    if not data.translate(None, _BASE64 + b"\r\n"):
        return decode_base64(data)
    found = _FOOTER.search(data)
    end = found.end() if found else len(data)
    strays = len(data[:end].translate(None, _BASE64 + b"\r\n\t "))
    if is_text and (strays + data.count(b" ", 0, end)) * 10 > end and (strays or b" " in data[:end].strip()):
        return data, False  # it was never encoded
    decoded, whole = decode_base64(data[:end])
    if found and is_text:
        decoded += b"\n" + data[end:]
    return decoded, whole and not strays


def _uuencoded_body(data: bytes) -> tuple[bytes, bool]:
    begin = _UUENCODED.search(data)
    if not begin:
        return data, False
    decoded = bytearray()
    for line in filter(None, chain.from_iterable(map(bytes.splitlines, pieces(data[begin.end() :])))):
        if line.strip() == b"end":
            return bytes(decoded), True
        try:
            decoded += binascii.a2b_uu(line)
        except binascii.Error:
            break
    return bytes(decoded), False
