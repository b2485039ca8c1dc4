"""Splits a message into its tree of parts (RFC 2046), in one pass however deep they nest.

The standard library's parser tests every line against every open boundary, and cannot stop at a limit.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from .errors import OverLimit
from .headers import parameters
from .limits import Limits
from .refusals import Refusal

_FIELD = re.compile(rb"(?!--)([!-9;-~]{1,200})[ \t]*:(.*(?:\n[ \t].*)*)\n?")
# Parameters or encoded words that go on from the line before, but lack the indent.
_UNINDENTED_FOLD = re.compile(rb"(?:(?:(?:boundary|charset|format|(?:file)?name)[*0-9]*=|=\?).*\n)+", re.I)
# A few lines that are no fields, with the header going on after them.
_STRAY_LINES = re.compile(
    rb"(?:(?!--)[^\r\n].*\n){1,5}?(?=(?:(?:Content|MIME|Message|Reply|X)-[\w-]+|Received|From|To|Date|Subject):)",
    re.I,
)
_BLANK_LINE = re.compile(rb"\r*\n")
_DASHED_LINE = re.compile(rb"\n--(.*)")
_PART_HEADER = re.compile(rb"\ncontent-[\w-]+:", re.I)
_CONTENT_TYPE = re.compile(r"""[\s"']*([a-z0-9.+-]{1,80})\s*/\s*([a-z0-9.+_-]{1,127})""", re.I | re.A)
_TOKEN = re.compile(rb"[\w-]+")

MESSAGE_TYPES = ("message/rfc822", "message/global")

Field = tuple[str, bytes]


@dataclass(slots=True)
class Part:
    fields: dict[str, bytes]
    """The first of each field, by lower-case name, as it was sent."""
    content_type: str
    parameters: dict[str, str]
    start: int
    end: int = 0
    children: list["Part"] = field(default_factory=list)

    def keyword(self, name: str) -> str:
        """The first word of a field, in lower case."""
        word = _TOKEN.search(self.fields.get(name, b""))
        return word[0].decode().lower() if word else ""

    @property
    def boundary(self) -> bytes:
        return self.parameters.get("boundary", "").strip().encode("latin-1", "replace")

    @property
    def charset(self) -> str:
        words = self.parameters.get("charset", "").lower().partition("(")[0].split(maxsplit=1)
        return words[0].strip("\"',") if words else ""


class _Delimiter(NamedTuple):
    start: int
    end: int
    depth: int
    """Of the multipart that it belongs to; -1 at the end of the message."""
    closes: bool


class Splitter:
    """Reads one message. `damaged` tells afterwards whether its structure had to be mended."""

    def __init__(self, raw: bytes, limits: Limits) -> None:
        self.raw = raw
        self.limits = limits
        self.damaged = False
        self.parts: list[Part] = []
        self._open: dict[bytes, int] = {}

    def read_header(self, start: int) -> tuple[list[Field], int]:
        """The fields that begin at `start`, and where their body begins."""
        raw, position, stop = self.raw, start, start + self.limits.header_bytes
        fields: list[Field] = []
        while position <= stop:
            if match := _FIELD.match(raw, position, stop + 256):
                fields.append((match[1].decode().lower(), match[2]))
            elif match := _BLANK_LINE.match(raw, position):
                return fields, match.end()
            elif fields and (match := _UNINDENTED_FOLD.match(raw, position, stop + 256)):
                name, value = fields.pop()
                fields.append((name, value + b" " + match[0]))
            elif (fields or not start) and (match := _STRAY_LINES.match(raw, position, position + 5000)):
                self.damaged = True
            else:
                return fields, position
            position = match.end()
        raise OverLimit.of(Refusal.HEADER_TOO_LARGE, limit_bytes=self.limits.header_bytes)

    def split(self, fields: list[Field], start: int) -> Part:
        return self._part(fields, start, 0, "text/plain")[0]

    def _part(self, fields: list[Field], start: int, depth: int, default: str) -> tuple[Part, _Delimiter]:
        if depth > self.limits.nesting:
            raise OverLimit.of(Refusal.PARTS_TOO_DEEP, limit=self.limits.nesting)
        if len(self.parts) > self.limits.parts:  # the message itself is not counted
            raise OverLimit.of(Refusal.TOO_MANY_PARTS, limit=self.limits.parts)
        part = new_part(fields, start, default)
        self.parts.append(part)
        if part.content_type.startswith("multipart/"):
            after = self._multipart(part, depth)
        elif is_shown_message(part):
            inner, after = self._part(*self.read_header(start), depth + 1, "text/plain")
            part.children.append(inner)
        else:
            after = self._next_delimiter(start)
        part.end = max(start, after.start)
        return part, after

    def _multipart(self, part: Part, depth: int) -> _Delimiter:
        boundary = part.boundary
        shadowed = self._open.get(boundary)
        if boundary:
            self._open[boundary] = depth
        default = "message/rfc822" if part.content_type == "multipart/digest" else "text/plain"
        known = len(self._open)
        delimiter = self._next_delimiter(part.start, adopt_at=depth)
        while delimiter.depth == depth and not delimiter.closes:
            child, delimiter = self._part(*self.read_header(delimiter.end), depth + 1, default)
            part.children.append(child)
        if len(self._open) > known:
            self._open.popitem()
        if shadowed is None:
            self._open.pop(boundary, None)
        else:
            self._open[boundary] = shadowed
        self.damaged |= delimiter.depth != depth or not part.children
        return self._next_delimiter(delimiter.end) if delimiter.depth == depth else delimiter

    def _next_delimiter(self, position: int, adopt_at: int | None = None) -> _Delimiter:
        """The next line that is an open boundary.

        In a preamble, a dashed line that a part's header follows is adopted: the declared boundary is wrong.
        """
        raw = self.raw
        if self._open or adopt_at is not None:
            for line in _DASHED_LINE.finditer(raw, position - 1):
                name = line[1].strip()
                closes = name not in self._open and name.endswith(b"--")
                depth = self._open.get(name[:-2] if closes else name)
                if depth is None and adopt_at is not None and _PART_HEADER.match(raw, line.end()):
                    depth = self._open[name] = adopt_at
                    closes, self.damaged = False, True
                if depth is not None:
                    start = line.start() - raw.endswith(b"\r", 0, line.start())
                    return _Delimiter(start, min(line.end() + 1, len(raw)), depth, closes)
        return _Delimiter(len(raw), len(raw), -1, True)


def new_part(fields: list[Field], start: int, default: str) -> Part:
    first = dict(reversed(fields))
    declared = first.get("content-type", b"").translate(None, b"\r\n\0").decode("latin-1")
    named = _CONTENT_TYPE.match(declared)
    return Part(first, f"{named[1]}/{named[2]}".lower() if named else default, parameters(declared), start)


def is_shown_message(part: Part) -> bool:
    return (
        part.content_type in MESSAGE_TYPES
        and part.keyword("content-disposition") != "attachment"
        and part.keyword("content-transfer-encoding") not in ("base64", "quoted-printable")
    )
