"""A message as it travels after DATA (RFC 5321 §4.5.2), in pieces whose cost is blind to its lines."""

import sys
from asyncio import StreamReader
from collections.abc import AsyncIterator, Iterator

from ..working import PIECE_BYTES

_END = b"\r\n.\r\n"


async def received_pieces(reader: StreamReader) -> AsyncIterator[bytes]:
    """Up to the lone dot, without the dots that were added. What follows is left in the reader."""
    # The first line is like any other if a line end stands before it.
    held, unsent = b"\r\n", 2
    while arrived := await reader.read(sys.maxsize):
        held, end, rest = (held + arrived).partition(_END)
        if end:
            reader.feed_data(rest)
            yield (held + b"\r\n").replace(b"\r\n.", b"\r\n")[unsent:]
            return
        # What may prove to be the start of the end, or of a dotted line, waits for the next piece.
        cut = len(held) - next((size for size in (4, 3, 2, 1) if held.endswith(_END[:size])), 0)
        if cut:
            yield held[:cut].replace(b"\r\n.", b"\r\n")[unsent:]
            held, unsent = held[cut:], 0
    raise ConnectionResetError


def pieces_to_send(*parts: bytes | memoryview) -> Iterator[bytes]:
    """With the lone dot. A dot after a bare LF is doubled too, as the next server may end a line there."""
    tail = b"\r\n"
    for part in parts:
        for start in range(0, len(part), PIECE_BYTES):
            piece = tail[-1:] + part[start : start + PIECE_BYTES]
            yield piece.replace(b"\n.", b"\n..")[1:]
            tail = piece[-2:]
    yield _END[2:] if tail == b"\r\n" else _END
