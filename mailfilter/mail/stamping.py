"""Adds a verdict's header fields to a message, and changes no other byte than those of forged ones."""

import re
from collections.abc import Sequence

_ENVELOPE_LINE = re.compile(rb"From (?![ \t]*:).*\n")
_BLANK_LINE = re.compile(rb"^\r?\n", re.MULTILINE)
_VERDICT_FIELD = re.compile(rb"^X-(?:Spam|Mailfilter)-[!-9;-~]*+[ \t]*+:.*+\n?(?:[ \t].*+\n?)*+", re.I | re.M)


def stamp(raw: bytes, fields: Sequence[tuple[str, str]]) -> tuple[bytes, bytes]:
    """The new header, through its blank line, and the body. Values are ASCII, and may be folded with LF."""
    envelope = found[0] if (found := _ENVELOPE_LINE.match(raw)) else b""
    blank = _BLANK_LINE.search(raw, len(envelope))
    body_start = blank.end() if blank else len(raw)
    header = raw[len(envelope) : body_start]
    line_end = "\r\n" if header.partition(b"\n")[0].endswith(b"\r") else "\n"
    added = "".join(f"{name}: {value}\n" for name, value in fields).replace("\n", line_end)
    return envelope + added.encode("ascii") + _VERDICT_FIELD.sub(b"", header), raw[body_start:]
