"""Finds the parts of a message that is past the limits, in one pass and in a tree that stays shallow."""

import re
from typing import NamedTuple

from .errors import OverLimit
from .mime import Field, Part, Splitter, is_shown_message, new_part

MAX_PIECES = 100_000
"""After so many headers and boundaries, the rest of the message is read as one plain text."""

_MAX_DEPTH = 20
_MIXED, _ALTERNATIVE = "multipart/mixed", "multipart/alternative"
# A boundary that repeats with nothing between is matched once, so empty parts cost next to nothing.
_DASHED_LINES = re.compile(rb"\n--(.*+)(?>\s*\n--\1(?=\n))*+")
_CONTENT = re.compile(rb"\S")


class _Holder(NamedTuple):
    part: Part
    depth: int


def flatten(splitter: Splitter, fields: list[Field], start: int) -> Part:
    """Split afresh. Only the nesting that tells alternatives apart is kept, and empty parts are left out."""
    raw = splitter.raw
    root = Part({}, _MIXED, {}, start, len(raw))
    holder = _Holder(root, 0)
    holders: dict[bytes, _Holder] = {}
    parts = splitter.parts = []
    lines = _DASHED_LINES.finditer(raw, start - 1)
    for _ in range(MAX_PIECES):
        part = new_part(fields, start, "text/plain")
        if is_shown_message(part):
            fields, start = _header(splitter, start)
            continue
        boundary = part.boundary
        if boundary and part.content_type.startswith("multipart/"):
            holders[boundary] = _holder_for(part, holder)
            parts.append(part)
        line = next((line for line in lines if _name(line[1], holders) in holders), None)
        end = line.start() if line else len(raw)
        # A preamble is not shown, unless no part follows it.
        if _CONTENT.search(raw, start, end) and not (line and boundary in holders):
            part.end = end
            parts.append(part)
            holder.part.children.append(part)
        if not line:
            return root
        holder = holders[_name(line[1], holders)]
        fields, start = _header(splitter, min(line.end() + 1, len(raw)))
    root.children.append(Part({}, "text/plain", {}, start, len(raw)))
    return root


def _name(line: bytes, holders: dict[bytes, _Holder]) -> bytes:
    name = line.strip()
    return name if name in holders else name.removesuffix(b"--")


def _holder_for(part: Part, parent: _Holder) -> _Holder:
    kind = _ALTERNATIVE if part.content_type == _ALTERNATIVE else _MIXED
    if kind == parent.part.content_type or parent.depth >= _MAX_DEPTH:
        return parent
    group = Part({}, kind, {}, part.start, part.start)
    parent.part.children.append(group)
    return _Holder(group, parent.depth + 1)


def _header(splitter: Splitter, start: int) -> tuple[list[Field], int]:
    try:
        return splitter.read_header(start)
    except OverLimit:
        return [], start
