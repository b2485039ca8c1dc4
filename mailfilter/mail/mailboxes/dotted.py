"""Reads the files of Becky! and EdMax, where a line of one full stop ends each message, as in POP3."""

import re
from collections.abc import Iterator
from typing import IO

from mailfilter.mail.mailboxes.lines import HEADER_SAMPLE_BYTES, Lines, begins_message

_STOP = (b".\n", b".\r\n", b".")
_STUFFED = re.compile(rb"^\.(?=\.)", re.MULTILINE)
_PADDING = b"\r\n\x1a"


def split_dotted(stream: IO[bytes], max_bytes: int, is_certain: bool) -> Iterator[bytes | None]:
    """Yields each message, or None for one over the limit.

    Unless the file `is_certain` to be of this kind, one with a single message comes back unchanged.
    """
    lines, message, at_line_start = Lines(stream), bytearray(), True
    for line in lines:
        if at_line_start and line in _STOP and _ends_here(lines, is_certain):
            yield _STUFFED.sub(b"", message) if len(message) <= max_bytes else None
            message, is_certain = bytearray(), True
        elif len(message) <= max_bytes and (message or line.strip(_PADDING)):
            message += line
        at_line_start = line.endswith(b"\n")
    if len(message) > max_bytes:
        yield None
    elif message:
        yield _STUFFED.sub(b"", message) if is_certain else bytes(message)


def _ends_here(lines: Lines, is_certain: bool) -> bool:
    following = lines.ahead(HEADER_SAMPLE_BYTES).lstrip(_PADDING)
    return begins_message(following) if following else is_certain
