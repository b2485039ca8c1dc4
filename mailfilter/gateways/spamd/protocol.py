"""Reading a request and spelling a reply."""

import io
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

_FIRST_LINE = re.compile(rb"([A-Z_]+) SPAMC/(\d+)\.(\d+)\s*")
_LONGEST_LINE = 1000
_MOST_HEADERS = 30
_COMMANDS_WITH_MAIL = ("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS", "TELL")


class Exit(IntEnum):
    """From sysexits.h."""

    DATAERR = 65
    NOUSER = 67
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


def read_request(stream: io.BufferedIOBase, size_limit: int) -> Request:
    first = _FIRST_LINE.fullmatch(stream.readline(_LONGEST_LINE))
    command = first[1].decode() if first else ""
    if command in ("PING", "SKIP"):
        return Request(command)
    if not first or command not in _COMMANDS_WITH_MAIL:
        raise SpamdError(Exit.PROTOCOL, "Bad header line")
    headers = _read_headers(stream)
    message = _read_message(stream, headers.get("content-length"), size_limit)
    if "compress" in headers:
        message = _decompress(message, size_limit)
    return Request(command, (int(first[2]), int(first[3])), headers, message)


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


def _read_message(stream: io.BufferedIOBase, length: str | None, size_limit: int) -> bytes:
    if length is None:
        return _within(stream.read(size_limit + 1), size_limit)
    if not length.isdecimal():
        raise SpamdError(Exit.PROTOCOL, "Bad Content-length")
    if int(length) > size_limit:
        raise _too_large(size_limit)
    message = stream.read(int(length))
    if len(message) < int(length):
        raise SpamdError(Exit.PROTOCOL, "The message is shorter than its Content-length")
    return message


def _decompress(data: bytes, size_limit: int) -> bytes:
    inflater = zlib.decompressobj()
    try:
        message = _within(inflater.decompress(data, size_limit + 1), size_limit)
    except zlib.error:
        message = b""
    if not inflater.eof:
        raise SpamdError(Exit.DATAERR, "The message is not whole zlib data")
    return message


def _within(message: bytes, size_limit: int) -> bytes:
    if len(message) > size_limit:
        raise _too_large(size_limit)
    return message


def _too_large(size_limit: int) -> SpamdError:
    return SpamdError(Exit.DATAERR, f"The message is larger than the size limit of {size_limit} bytes")
