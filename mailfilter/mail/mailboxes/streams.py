"""Reads compressed data piece by piece, so that neither memory nor work is without a bound."""

import bz2
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BufferedReader, RawIOBase
from typing import IO, Any, cast

DAMAGE = (zlib.error, EOFError, OSError, ValueError, OverflowError)

_HEAD_BYTES = 8192
_PIECE_BYTES = 64 * 1024
# The zstd and Deflate64 libraries expand all that they are given: this much makes at most 17 MB.
_SIP_BYTES = 512
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_BZIP2 = re.compile(rb"BZh\d1AY&SY")


class Overspent(Exception):
    """More has come out than the budget allows."""


@dataclass
class Budget:
    """The bytes that a file may still expand to. Compressed files inside it draw on the same."""

    left: int

    def spend(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self.left -= len(piece)
            if self.left < 0:
                raise Overspent
            yield piece


class _Joined(RawIOBase):
    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = iter(pieces)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # Fills the buffer, since `peek` reads only once.
        filled = 0
        while filled < len(buffer):
            if not self._rest:
                if (piece := next(self._pieces, None)) is None:
                    break
                self._rest = memoryview(piece)
            size = min(len(self._rest), len(buffer) - filled)
            buffer[filled : filled + size] = self._rest[:size]
            self._rest = self._rest[size:]
            filled += size
        return filled


def joined(pieces: Iterable[bytes]) -> IO[bytes]:
    return BufferedReader(_Joined(pieces), _PIECE_BYTES)


def pieces_of(stream: IO[bytes], size: int = _PIECE_BYTES) -> Iterator[bytes]:
    return iter(partial(stream.read, size), b"")


def peek(stream: IO[bytes]) -> bytes:
    if isinstance(stream, BufferedReader) and not stream.seekable():
        return stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
    head = stream.read(_HEAD_BYTES)
    stream.seek(0)
    return head


def is_compressed(head: bytes) -> bool:
    return head.startswith((_GZIP, _ZSTD)) or _BZIP2.match(head) is not None


def expanded(stream: IO[bytes]) -> Iterator[bytes]:
    """What a stream holds, whether it is gzip, zstd, bzip2 or not compressed."""
    head = peek(stream)
    if head.startswith(_GZIP):
        return pieces_of(cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb")))
    if head.startswith(_ZSTD):
        return _zstd(stream)
    return pieces_of(bz2.BZ2File(stream) if _BZIP2.match(head) else stream)


def _zstd(stream: IO[bytes]) -> Iterator[bytes]:
    import zstandard

    # Its stream reader would not notice a file that is cut short.
    decompressor = zstandard.ZstdDecompressor()
    frame = decompressor.decompressobj()
    try:
        for sip in pieces_of(stream, _SIP_BYTES):
            while sip:
                if frame.eof:
                    frame = decompressor.decompressobj()
                yield frame.decompress(sip)
                sip = frame.unused_data if frame.eof else b""
    except zstandard.ZstdError as error:
        raise ValueError(error) from error
    if not frame.eof:
        raise EOFError


def inflated64(stream: IO[bytes], size: int, crc: int) -> Iterator[bytes]:
    """Deflate64 data, held to the size and checksum that its zip declares."""
    from inflate64 import Inflater

    inflater, running = Inflater(), 0
    for sip in pieces_of(stream, _SIP_BYTES):
        piece = inflater.inflate(sip)
        size, running = size - len(piece), zlib.crc32(piece, running)
        if size < 0:
            break
        yield piece
    if size or running != crc:
        raise ValueError("the data is not what the zip declares")
