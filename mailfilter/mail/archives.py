"""Looks inside attached archives, which are known by their bytes whatever they are called."""

import bz2
import lzma
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from .limits import MEGABYTE
from .parsed import Attachment

MAX_ARCHIVES = 20
MAX_BYTES = 10 * MEGABYTE
"""Of the archives in all, and again of what is unpacked from them."""
MAX_MEMBERS = 1000

_MEMBERS_OPENED = 50
_OPENING = 512
_MOST_MEMORY = 80 * MEGABYTE  # what `xz -9` asks for
_ZIP, _GZIP, _XZ, _BZIP2 = b"PK\x03\x04", b"\x1f\x8b\x08", b"\xfd7zXZ\0", b"BZh"
_ZIP_ENTRY, _MOST_ZIP_ENTRIES = b"PK\x01\x02", 40_000
_GZIP_HAS_EXTRA, _GZIP_HAS_NAME = 4, 8  # RFC 1952 section 2.3.1


def archive_listings(files: Iterable[Attachment]) -> Iterator[list[Attachment]]:
    """The members of each archive, and of archives among those. Of other members only the start is kept."""
    waiting = [file for file in files if _is_archive(file.content)]
    opener, bytes_left = _Opener(), MAX_BYTES
    for _ in range(MAX_ARCHIVES):
        if not waiting:
            return
        if len((archive := waiting.pop(0)).content) > bytes_left:
            continue
        bytes_left -= len(archive.content)
        members: list[Attachment] = []
        with suppress(Exception):  # each library has its own errors for a damaged file
            members.extend(opener.members(archive))
        waiting += [member for member in members if _is_archive(member.content)]
        yield members


def _is_archive(content: bytes) -> bool:
    return content.startswith((_ZIP, _GZIP, _XZ, _BZIP2)) or content[257:262] == b"ustar"


class _Opener:
    def __init__(self) -> None:
        self.bytes_left = MAX_BYTES

    def members(self, archive: Attachment) -> Iterator[Attachment]:
        if archive.content.startswith(_ZIP):
            yield from self._of_zip(archive.content)
        elif archive.content.startswith((_GZIP, _XZ, _BZIP2)):
            yield self._decompressed(archive)
        else:
            yield from self._of_tar(archive.content)

    def _of_zip(self, content: bytes) -> Iterator[Attachment]:
        # zipfile makes an object of every entry before it gives the first.
        if content.count(_ZIP_ENTRY) > _MOST_ZIP_ENTRIES:
            return
        with ZipFile(BytesIO(content)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            for number, entry in enumerate(entries[:MAX_MEMBERS]):
                data = b""
                # zipfile sets no bound on what the other methods unpack at once.
                if number < _MEMBERS_OPENED and entry.compress_type in (ZIP_STORED, ZIP_DEFLATED):
                    # A locked member still shows its name.
                    with suppress(Exception), archive.open(entry) as member:
                        data = member.read(_OPENING)
                        data += member.read(max(self.bytes_left, 0)) if _is_archive(data) else b""
                yield self._member(entry.filename, data)

    def _of_tar(self, content: bytes) -> Iterator[Attachment]:
        with tarfile.open(fileobj=BytesIO(content), mode="r:", errors="replace") as archive:
            for _, entry in zip(range(MAX_MEMBERS), archive, strict=False):
                if entry.isfile():
                    yield self._member(
                        entry.name, content[entry.offset_data : entry.offset_data + entry.size]
                    )

    def _decompressed(self, archive: Attachment) -> Attachment:
        content, most = archive.content, max(self.bytes_left, _OPENING)
        name = archive.name.rpartition(".")[0] or archive.name
        if content.startswith(_XZ):
            return self._member(name, lzma.LZMADecompressor(memlimit=_MOST_MEMORY).decompress(content, most))
        if content.startswith(_BZIP2):
            return self._member(name, bz2.BZ2Decompressor().decompress(content, most))
        if content[3] & (_GZIP_HAS_EXTRA | _GZIP_HAS_NAME) == _GZIP_HAS_NAME:
            name = content[10:266].partition(b"\0")[0].decode(errors="replace")
        return self._member(name, zlib.decompressobj(wbits=31).decompress(content, most))

    def _member(self, name: str, data: bytes) -> Attachment:
        self.bytes_left -= len(data)
        return Attachment(name, "", data if _is_archive(data) else data[:_OPENING])
