"""Reads the mail in a zip, straight from the archive: nothing is written to disk."""

from collections.abc import Iterator
from copy import copy
from functools import partial
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from mailfilter.mail.limits import MEGABYTE, Limits
from mailfilter.mail.mailboxes.found import FoundMessage, Unreadable
from mailfilter.mail.mailboxes.members import MemberPath, Members, member_messages
from mailfilter.mail.mailboxes.places import Place, decode_name
from mailfilter.mail.mailboxes.streams import DAMAGE, Budget, Overspent, inflated64, joined
from mailfilter.mail.refusals import Refusal

# These hold for every kind of archive and compressed file.
MAX_ENTRIES = 500_000
MAX_FOLDER_DEPTH = 100
# A zip may expand to this many times its own size, or to the allowance if that is more.
MAX_EXPANSION = 100
EXPANSION_ALLOWANCE = 256 * MEGABYTE

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_DEFLATE64 = 9
_DAMAGE = (*DAMAGE, BadZipFile, NotImplementedError)
# Office and OpenDocument files are zips too.
_DOCUMENT_MEMBERS = {"[Content_Types].xml", "mimetype"}


def budget_for(size: int) -> Budget:
    return Budget(max(EXPANSION_ALLOWANCE, size * MAX_EXPANSION))


def zip_messages(stream: IO[bytes], place: Place, limits: Limits) -> Iterator[FoundMessage | Unreadable]:
    size = stream.seek(0, 2)
    try:
        archive = ZipFile(stream)
    except _DAMAGE:
        yield Unreadable.of(place.name, Refusal.ZIP_DAMAGED)
        return
    with archive:
        if refused := _refusal(place.name, archive.infolist(), size):
            yield refused
            return
        budget = budget_for(size)
        budget.left -= sum(member.file_size for member in archive.infolist())
        members = Members(place, [(_path_of(one), _is_folder(one)) for one in archive.infolist()])
        files = [one for one in sorted(archive.infolist(), key=_path_of) if not _is_folder(one)]
        for member in files:
            if not _member_refusal(member):
                members.note_detached(_path_of(member), partial(_open, archive, member))
        for member in files:
            if not (inner := members.place_of(_path_of(member))):
                continue
            if refusal := _member_refusal(member):
                yield Unreadable.of(inner.name, refusal)
                continue
            try:
                with _open(archive, member) as content:
                    yield from member_messages(content, inner, limits, budget, members.detached_of(inner))
            except _DAMAGE:
                yield Unreadable.of(inner.name, Refusal.ZIP_ENTRY_DAMAGED)
            except Overspent:
                yield Unreadable.of(place.name, Refusal.ZIP_EXPANDS_TOO_FAR, limit=MAX_EXPANSION)
                return


def _refusal(name: str, members: list[ZipInfo], size: int) -> Unreadable | None:
    if len(members) > MAX_ENTRIES:
        return Unreadable.of(name, Refusal.ZIP_TOO_MANY_ENTRIES, limit=MAX_ENTRIES)
    # The declared sizes can be trusted, since nothing is read further than they say.
    if sum(member.file_size for member in members) > budget_for(size).left:
        return Unreadable.of(name, Refusal.ZIP_EXPANDS_TOO_FAR, limit=MAX_EXPANSION)
    if any(len(_path_of(member)) > MAX_FOLDER_DEPTH for member in members):
        return Unreadable.of(name, Refusal.ZIP_TOO_DEEP, limit=MAX_FOLDER_DEPTH)
    if any(member.filename in _DOCUMENT_MEMBERS for member in members):
        return Unreadable.of(name, Refusal.ZIP_IS_DOCUMENT)
    return None


def _is_folder(member: ZipInfo) -> bool:
    return member.file_size == 0 and member.filename.endswith(("/", "\\"))


def _path_of(member: ZipInfo) -> MemberPath:
    name = member.orig_filename
    if not member.flag_bits & _UTF8_NAME:
        name = decode_name(name.encode("cp437"))
    # Only after decoding: in cp932 a backslash can be the second byte of a character.
    parts = name.partition("\0")[0].replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))


def _member_refusal(member: ZipInfo) -> Refusal | None:
    if member.flag_bits & _ENCRYPTED:
        return Refusal.ZIP_ENCRYPTED
    # zipfile expands the other methods without a bound on memory, or not at all.
    return None if member.compress_type in (ZIP_STORED, ZIP_DEFLATED, _DEFLATE64) else Refusal.ZIP_COMPRESSION


def _open(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.compress_type != _DEFLATE64:
        return archive.open(member)
    # Told that the member is stored and has no checksum, zipfile hands over the compressed bytes.
    stored = copy(member)
    stored.compress_type, stored.file_size = ZIP_STORED, member.compress_size
    del stored.CRC
    return joined(inflated64(archive.open(stored), member.file_size, member.CRC))
