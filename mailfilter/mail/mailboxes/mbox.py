"""Reads and writes mbox (RFC 4155), with mboxrd's reversible quoting of "From " lines."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO

from mailfilter.mail.mailboxes.lines import BLANK, HEADER_SAMPLE_BYTES, Lines, begins_message
from mailfilter.mail.pieces import substitute

_OWN_ENVELOPE = b"From mailfilter "
# mbox ends every message with a line break. This sender says that the message itself had none, so
# that an exported message comes back byte for byte and is known as a duplicate.
_OWN_ENVELOPE_NO_NEWLINE = b"From mailfilter-no-final-newline "
_OWN_ENVELOPES = (_OWN_ENVELOPE, _OWN_ENVELOPE_NO_NEWLINE)

_DATED_ENVELOPE = re.compile(
    rb"From .{0,320}?\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +"
    rb"(?:\w{3} +\d\d? +\d\d?:\d\d(?::\d\d)?(?: +[\w+-]+){0,2} +\d{4}"  # asctime, perhaps with a zone
    rb"|\d\d? \w{3} \d{4} \d\d?:\d\d(?::\d\d)?)"  # RFC 5322
    rb"(?: +(?:[+-]\d{4}|\(?[A-Z]{1,5}\)?|remote from \S+)){0,2}\s*\Z"
)
# Recent versions of Thunderbird write nothing after the word, and scripts often leave out the date.
_BARE_ENVELOPE = re.compile(rb"From (?:-|MAILER-DAEMON|[^\s@]+@\S+)?\s*\Z")
_ODD_ENVELOPE = re.compile(rb"From (?:- .*|\S*)\s*\Z")
_HEADER = re.compile(rb"[A-Za-z][\w.-]*:(?!//)")
_FIRST_LINE = re.compile(rb"From (?![ \t]*:)")  # "From : x" is a header in the obsolete syntax
_QUOTED = re.compile(rb"^>(?=>*From )", re.MULTILINE)
_NEEDS_QUOTING = re.compile(rb"^(?=>*From )", re.MULTILINE)
_END_OF_HEADER = re.compile(rb"\n\r?\n")
_CONTENT_LENGTH = re.compile(rb"^content-length:[ \t]*(\d{1,12})[ \t\r]*$", re.I | re.M)


@dataclass(frozen=True)
class MboxMessage:
    raw: bytes | None  # None if it is over the size limit
    is_own_export: bool


def is_mbox(head: bytes) -> bool:
    return _FIRST_LINE.match(head.removeprefix(BOM_UTF8).lstrip()) is not None


def split_mbox(stream: IO[bytes], max_bytes: int) -> Iterator[MboxMessage]:
    """Yields each message of a stream that `is_mbox`, holding one at a time."""
    lines = Lines(stream)
    envelope = next((line for line in lines if b"From " in line), b"").removeprefix(BOM_UTF8)
    # Quoting adds at most one byte to every six.
    max_quoted_bytes = max_bytes + max_bytes // 5 + 8
    quoted, declared_end = bytearray(), 0
    at_line_start, after_blank = True, False
    for line in lines:
        ends = False
        if at_line_start and line.startswith(b"From ") and len(quoted) >= declared_end:
            ends = _is_envelope(line, after_blank, lines.ahead(HEADER_SAMPLE_BYTES))
            if ends and not declared_end and not envelope.startswith(_OWN_ENVELOPES):
                declared_end = _declared_end(quoted, line, lines, max_bytes)
                ends = not declared_end
        if ends:
            yield _unquote(envelope, quoted, max_bytes, is_quoted=not declared_end)
            envelope, quoted, declared_end = line, bytearray(), 0
        elif len(quoted) <= max_quoted_bytes:
            quoted += line
        after_blank = at_line_start and line in BLANK
        at_line_start = line.endswith(b"\n")
    yield _unquote(envelope, quoted, max_bytes, is_quoted=not declared_end)


def mbox_entry(raw: bytes, received_at: datetime) -> bytes:
    """One message as it stands in an mbox. Entries joined end to end make the file."""
    if raw.endswith(b"\n"):
        envelope, ending = _OWN_ENVELOPE, b"\n"
    else:
        envelope, ending = _OWN_ENVELOPE_NO_NEWLINE, b"\n\n"
    date = received_at.astimezone(UTC).ctime().encode()
    return b"".join([envelope, date, b"\n", substitute(_NEEDS_QUOTING, b">", raw), ending])


def _is_envelope(line: bytes, after_blank: bool, following: bytes) -> bool:
    """Not every writer quotes "From " in a body, so the word alone does not begin a message."""
    before_header = _HEADER.match(following) is not None
    if _DATED_ENVELOPE.match(line):
        return after_blank or before_header
    if after_blank and before_header and _BARE_ENVELOPE.match(line):
        return True
    return _ODD_ENVELOPE.match(line) is not None and begins_message(following)


def _declared_end(message: bytearray, line: bytes, lines: Lines, max_bytes: int) -> int:
    """Where the message ends if its Content-Length (mboxcl2) takes in `line`, or else 0.

    The field may be stale or the sender's, so it counts only if the file or a message ends just there.
    """
    header_end = _END_OF_HEADER.search(message)
    if not header_end or not (length := _CONTENT_LENGTH.search(message, 0, header_end.start())):
        return 0
    end = header_end.end() + int(length[1])
    skip = end - len(message) - len(line)
    if skip <= 0 or end > max_bytes:
        return 0
    # From the message's last byte on, to tell a file that ends there from one that ends sooner.
    if not (last_and_rest := lines.ahead(HEADER_SAMPLE_BYTES, skip - 1)):
        return 0
    if not (rest := last_and_rest[1:].lstrip(b"\r\n")):
        return end
    first, _, following = rest.partition(b"\n")
    starts_line = b"\n" in last_and_rest[:3]
    return end if starts_line and first.startswith(b"From ") and _is_envelope(first, True, following) else 0


def _unquote(envelope: bytes, quoted: bytearray, max_bytes: int, is_quoted: bool) -> MboxMessage:
    for blank in BLANK:
        if quoted.endswith(b"\n" + blank):
            del quoted[-len(blank) :]
            break
    raw = _QUOTED.sub(b"", quoted) if is_quoted else bytes(quoted)
    if envelope.startswith(_OWN_ENVELOPE_NO_NEWLINE):
        raw = raw.removesuffix(b"\r\n" if envelope.endswith(b"\r\n") else b"\n")
    is_own_export = envelope.startswith(_OWN_ENVELOPES)
    return MboxMessage(raw if len(raw) <= max_bytes else None, is_own_export)
