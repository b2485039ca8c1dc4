"""Adds a verdict's header fields to a message, and changes no other byte than those of forged ones."""

import re
from collections.abc import Sequence
from contextlib import suppress
from email.policy import default

from .saved_forms import as_sent

VERDICT_FIELD = "X-Mailfilter-Verdict"
FOLDER_FIELD = "X-Mailfilter-Folder"
CATEGORY_FIELD = "X-Mailfilter-Category"
SEAL_FIELD = "X-Mailfilter-Seal"
"""The last field that forwarding adds. What follows it is the message as it was judged."""

_OUR_STATUS = re.compile(rb"^X-Spam-Status: [^\n]*?\stests=MAILFILTER_(SPAM|HAM)\b", re.MULTILINE)
_OUR_FOLDER = re.compile(rb"^%b:(.*+\n(?>[ \t].*+\n)*+)" % FOLDER_FIELD.encode(), re.MULTILINE)
_OUR_CATEGORY = re.compile(rb"^%b: ([a-z]++)" % CATEGORY_FIELD.encode(), re.MULTILINE)
_LONGEST_FOLDER_FIELD = 2000
_ENVELOPE_LINE = re.compile(rb"From (?![ \t]*:).*\n")
_BLANK_LINE = re.compile(rb"^\r?\n", re.MULTILINE)
_VERDICT_FIELD = re.compile(rb"^X-(?:Spam|Mailfilter)-[!-9;-~]*+[ \t]*+:.*+\n?(?>[ \t].*+\n?)*+", re.I | re.M)


def stamp(raw: bytes, fields: Sequence[tuple[str, str]]) -> tuple[bytes, bytes]:
    """The new header, through its blank line, and the body. Values are ASCII, and may be folded with LF."""
    header, body = stamp_in_place(raw, fields)
    return header, bytes(body)


def stamp_in_place(raw: bytes, fields: Sequence[tuple[str, str]]) -> tuple[bytes, memoryview]:
    """As `stamp`, with no copy of the body."""
    envelope = found[0] if (found := _ENVELOPE_LINE.match(raw)) else b""
    blank = _BLANK_LINE.search(raw, len(envelope))
    body_start = blank.end() if blank else len(raw)
    header = raw[len(envelope) : body_start]
    line_end = "\r\n" if header.partition(b"\n")[0].endswith(b"\r") else "\n"
    added = "".join(f"{name}: {value}\n" for name, value in fields).replace("\n", line_end)
    return envelope + added.encode("ascii") + _VERDICT_FIELD.sub(b"", header), memoryview(raw)[body_start:]


def _header_of(raw: bytes) -> bytes:
    """As it was sent, through its blank line."""
    raw = as_sent(raw)
    return raw[: blank.end()] if (blank := _BLANK_LINE.search(raw)) else raw


def stamped_verdict(raw: bytes) -> str:
    """Spam or ham, if the header says that we called it so. Anyone can write that."""
    found = _OUR_STATUS.search(_header_of(raw))
    return found[1].decode().lower() if found else ""


def suggests_folder(raw: bytes, name: str) -> bool:
    """Whether the header names this folder as our suggestion or category. Anyone can write that."""
    header = _header_of(raw)
    if (category := _OUR_CATEGORY.search(header)) and category[1].decode() == name.lower():
        return True
    found = _OUR_FOLDER.search(header)
    value = " ".join(found[1][:_LONGEST_FOLDER_FIELD].decode(errors="replace").split()) if found else ""
    # An encoded word can name any codec, and some of those raise.
    with suppress(ValueError):
        return str(default.header_factory(FOLDER_FIELD, value)).split() == name.split()
    return False


def with_return_path(raw: bytes, sender: str) -> bytes:
    """RFC 5321 §4.4: the last server to take a message records its envelope sender."""
    return f"Return-Path: <{sender}>\r\n".encode(errors="surrogateescape") + as_sent(raw)
