"""Reads a file of many messages by the line, with a look at what is to come."""

import re
from collections.abc import Iterator
from io import SEEK_END, BytesIO
from typing import IO

# Longer lines are read in pieces, so a file without line breaks needs no more memory.
_PIECE_BYTES = 64 * 1024
HEADER_SAMPLE_BYTES = 8192
BLANK = (b"\n", b"\r\n")

_FIELDS = re.compile(rb"(?:[A-Za-z][\w.-]*:.*\n(?:[ \t].*\n)*)+")
_USUAL_FIELD = re.compile(
    rb"^(from|to|subject|date|message-id|received|return-path|delivered-to|x-mozilla-status2?):", re.I | re.M
)


class Lines:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._ahead = BytesIO()

    def __iter__(self) -> Iterator[bytes]:
        while line := self._ahead.readline(_PIECE_BYTES) or self._stream.readline(_PIECE_BYTES):
            yield line

    def ahead(self, size: int, skip: int = 0) -> bytes:
        """The bytes that begin `skip` after the last line given. It never seeks: the stream may be gzip."""
        here = self._ahead.tell()
        end = self._ahead.seek(0, SEEK_END)
        if here > end // 2:
            self._ahead.seek(here)
            self._ahead = BytesIO(self._ahead.read())
            here, end = 0, self._ahead.seek(0, SEEK_END)
        if (missing := here + skip + size - end) > 0:
            self._ahead.write(self._stream.read(missing))
            self._ahead.write(self._stream.readline(_PIECE_BYTES))
        self._ahead.seek(here + skip)
        found = self._ahead.read(size)
        self._ahead.seek(here)
        return found


def begins_message(text: bytes) -> bool:
    """Whether it begins with a header that is clearly a message's, and not a line such as "Note: ..."."""
    fields = _FIELDS.match(text)
    return fields is not None and len({name.lower() for name in _USUAL_FIELD.findall(fields[0])}) >= 2
