"""Reading a request and spelling a reply."""

import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from typing import IO

from ..working import PIECE_BYTES

_FIRST_LINE = re.compile(rb"([A-Z_]+) SPAMC/(\d+)\.(\d+)\s*")
_LONGEST_LINE = 1000
_MOST_HEADERS = 30
_COMMANDS_WITH_MAIL = ("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS", "TELL")


class Exit(IntEnum):
    """From sysexits.h."""

    DATAERR = 65
    NOUSER = 67
    UNAVAILABLE = 69
    TEMPFAIL = 75
    PROTOCOL = 76


class SpamdError(Exception):
    def __init__(self, code: Exit, reason: str) -> None:
        super().__init__(reason)
        self.reply = f"SPAMD/1.0 {code.value} {reason}\r\n".encode()


@dataclass(frozen=True, slots=True)
class Request:
    command: str
    version: tuple[int, int] = (1, 5)
    headers: dict[str, str] = field(default_factory=dict)
    """By lower-case name."""
    message: bytes = field(default=b"", repr=False)


def spool_request(stream: io.BufferedIOBase, size_limit: int, message: IO[bytes]) -> Request:
    """The request without its message, which is written to the file."""
    first = _FIRST_LINE.fullmatch(stream.readline(_LONGEST_LINE))
    command = first[1].decode() if first else ""
    if command in ("PING", "SKIP"):
        return Request(command)
    if not first or command not in _COMMANDS_WITH_MAIL:
        raise SpamdError(Exit.PROTOCOL, "Bad header line")
    headers = _read_headers(stream)
    pieces = _within(_read_message(stream, headers.get("content-length"), size_limit), size_limit)
    for piece in _within(_decompress(pieces), size_limit) if "compress" in headers else pieces:
        message.write(piece)
    return Request(command, (int(first[2]), int(first[3])), headers)


def reply(request: Request, headers: Sequence[str], body: bytes | None = None) -> bytes:
    # Clients before 1.3 are told no length: Exim is one, and defers the mail if that stands first.
    has_length = body is not None and request.version >= (1, 3)
    lines = ["SPAMD/1.1 0 EX_OK", *([f"Content-length: {len(body or b'')}"] if has_length else []), *headers]
    return "\r\n".join([*lines, "", ""]).encode() + (body or b"")


def _read_headers(stream: io.BufferedIOBase) -> dict[str, str]:
    headers: dict[str, str] = {}
    for _ in range(_MOST_HEADERS):
        line = stream.readline(_LONGEST_LINE)
        if line in (b"\r\n", b"\n"):
            return headers
        name, colon, value = line.decode(errors="replace").partition(":")
        if not colon or not line.endswith(b"\n"):
            break
        headers[name.strip().lower()] = value.strip()
    raise SpamdError(Exit.PROTOCOL, "Bad header line")


def _read_message(stream: io.BufferedIOBase, length: str | None, size_limit: int) -> Iterator[bytes]:
    if length is None:
        yield from iter(lambda: stream.read(PIECE_BYTES), b"")
        return
    if not length.isdecimal():
        raise SpamdError(Exit.PROTOCOL, "Bad Content-length")
    if (left := int(length)) > size_limit:
        raise _too_large(size_limit)
    while left:
        if not (piece := stream.read(min(left, PIECE_BYTES))):
            raise SpamdError(Exit.PROTOCOL, "The message is shorter than its Content-length")
        left -= len(piece)
        yield piece


def _decompress(pieces: Iterable[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    with suppress(zlib.error):
        for piece in pieces:
            packed = piece
            while not inflater.eof and (plain := inflater.decompress(packed, PIECE_BYTES)):
                packed = inflater.unconsumed_tail
                yield plain
    if not inflater.eof:
        raise SpamdError(Exit.DATAERR, "The message is not whole zlib data")


def _within(pieces: Iterable[bytes], size_limit: int) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        if (size := size + len(piece)) > size_limit:
            raise _too_large(size_limit)
        yield piece


def _too_large(size_limit: int) -> SpamdError:
    return SpamdError(Exit.DATAERR, f"The message is larger than the size limit of {size_limit} bytes")
