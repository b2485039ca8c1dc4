"""Reads Apple Mail's .emlx: a line with the message's length, the message, and a property list.

A .partial.emlx has empty parts, whose content lies in files nearby.
"""

import base64
import plistlib
import quopri
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from mailfilter.mail.errors import OverLimit
from mailfilter.mail.limits import MEGABYTE, Limits
from mailfilter.mail.mime import Part, Splitter
from mailfilter.mail.refusals import Refusal

_LENGTH = re.compile(rb"(\d{1,12}) *\r?\n")
_READ, _DELETED = 0x1, 0x2
_DETACHED = re.compile(
    r"((?:.*/)?(?:Data(?:/\d)*|[^/]+mbox))/"
    r"(?:Attachments/(\d+)/([\d.]+)/.+|Messages/(\d+)\.([\d.]+)\.emlxpart)",
    re.S,
)


@dataclass(frozen=True)
class Emlx:
    raw: bytes
    is_read: bool | None = None
    is_deleted: bool = False


@dataclass(frozen=True)
class Detached:
    open: Callable[[], IO[bytes]]
    is_encoded: bool  # an .emlxpart holds the part as it was sent


FindDetached = Callable[[str], Detached | None]
"""Takes the part's number, as IMAP counts: "2", "1.3"."""


def read_emlx(content: bytes) -> Emlx:
    if not (length := _LENGTH.match(content)):
        return Emlx(content)
    end = length.end() + int(length[1])
    raw = content[length.end() : end]
    with suppress(Exception):  # plistlib raises many kinds, and the message is good without its flags
        flags = plistlib.loads(content[end : end + MEGABYTE].lstrip(), fmt=plistlib.FMT_XML)["flags"]
        return Emlx(raw, bool(flags & _READ), bool(flags & _DELETED))
    return Emlx(raw)


def detached_from(parts: Sequence[str]) -> tuple[str, str] | None:
    """For a file that is part of a message: the path of its .partial.emlx, and the part's number."""
    if parts[-1] == ".DS_Store" or not (found := _DETACHED.fullmatch("/".join(parts))):
        return None
    return f"{found[1]}/Messages/{found[2] or found[4]}.partial.emlx", found[3] or found[5]


def detached_on_disk(path: Path, number: str) -> Detached | None:
    """A part of the .partial.emlx at `path`."""
    messages, message = path.absolute().parent, path.name.partition(".")[0]
    if (encoded := messages / f"{message}.{number}.emlxpart").is_file():
        return Detached(partial(_open, encoded), is_encoded=True)
    for file in sorted((messages.parent / "Attachments" / message / number).glob("*")):
        if file.is_file() and not file.name.startswith(("._", ".DS_Store")):
            return Detached(partial(_open, file), is_encoded=False)
    return None


def reattached(raw: bytes, find: FindDetached, limits: Limits) -> bytes:
    """The message with each empty part filled. A part that was never downloaded stays empty."""
    splitter = Splitter(raw, limits)
    root = splitter.split(*splitter.read_header(0))
    newline = b"\r\n" if raw.partition(b"\n")[0].endswith(b"\r") else b"\n"
    pieces, position, room = [], 0, limits.message_bytes - len(raw)
    for number, part in _empty_parts(raw, root, ""):
        if detached := find(number):
            with detached.open() as stream:
                content = stream.read(room + 1)
            if not detached.is_encoded:
                content = _encoded(content, part.keyword("content-transfer-encoding"), newline)
            before = raw[position : part.start]
            # The blank line after the part's header may also be the one before the next boundary.
            gap = b"" if before.endswith(newline * 2) else newline
            tail = b"" if raw.startswith(newline, part.start) else newline
            pieces += [before, gap, content, tail]
            position, room = part.start, room - len(gap + tail) - len(content)
            if room < 0:
                raise OverLimit.of(Refusal.MESSAGE_TOO_LARGE, limit_bytes=limits.message_bytes)
    return b"".join([*pieces, raw[position:]])


def _empty_parts(raw: bytes, part: Part, number: str) -> Iterator[tuple[str, Part]]:
    if "x-apple-content-length" in part.fields and not raw[part.start : part.end].strip():
        yield number or "1", part
        return
    for position, child in enumerate(part.children, start=1):
        # The parts of an attached message are numbered as if they were the attachment's own.
        is_its_body = part.content_type.startswith("message/") and child.content_type.startswith("multipart/")
        yield from _empty_parts(raw, child, number if is_its_body else f"{number}.{position}".lstrip("."))


def _encoded(content: bytes, encoding: str, newline: bytes) -> bytes:
    if encoding == "base64":
        return base64.encodebytes(content).replace(b"\n", newline)
    return quopri.encodestring(content) if encoding == "quoted-printable" else content


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")
