"""Reads the mail in a zip, straight from the archive: nothing is written to disk."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from mailfilter.mail.limits import MEGABYTE, Limits
from mailfilter.mail.mailboxes.files import file_messages, peek
from mailfilter.mail.mailboxes.found import FoundMessage, Unreadable
from mailfilter.mail.mailboxes.places import MAILDIR_FOLDERS, Place, decode_name, is_hidden, is_maildir
from mailfilter.mail.refusals import Refusal

MAX_ENTRIES = 500_000
MAX_FOLDER_DEPTH = 100
# A zip may expand to this many times its own size, or to the allowance if that is more.
MAX_EXPANSION = 100
EXPANSION_ALLOWANCE = 256 * MEGABYTE

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError, OverflowError)
# Office and OpenDocument files are zips too.
_DOCUMENT_MEMBERS = {"[Content_Types].xml", "mimetype"}

_Path = tuple[str, ...]


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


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
        for member, member_place in _members(archive, place):
            yield from _member_messages(archive, member, member_place, limits)


def _refusal(name: str, members: list[ZipInfo], size: int) -> Unreadable | None:
    if len(members) > MAX_ENTRIES:
        return Unreadable.of(name, Refusal.ZIP_TOO_MANY_ENTRIES, limit=MAX_ENTRIES)
    # The declared sizes can be trusted, since zipfile reads no further than they say.
    if sum(member.file_size for member in members) > max(EXPANSION_ALLOWANCE, size * MAX_EXPANSION):
        return Unreadable.of(name, Refusal.ZIP_EXPANDS_TOO_FAR, limit=MAX_EXPANSION)
    if any(len(_path_of(member)) > MAX_FOLDER_DEPTH for member in members):
        return Unreadable.of(name, Refusal.ZIP_TOO_DEEP, limit=MAX_FOLDER_DEPTH)
    if any(member.filename in _DOCUMENT_MEMBERS for member in members):
        return Unreadable.of(name, Refusal.ZIP_IS_DOCUMENT)
    return None


def _members(archive: ZipFile, place: Place) -> Iterator[tuple[ZipInfo, Place]]:
    files: list[tuple[_Path, ZipInfo]] = []
    subfolders: defaultdict[_Path, set[str]] = defaultdict(set)
    for member in archive.infolist():
        path = _path_of(member)
        if not path or any(map(is_hidden, path)):
            continue
        is_folder = member.file_size == 0 and member.filename.endswith(("/", "\\"))
        folder = path if is_folder else path[:-1]
        if folder and folder[-1] in MAILDIR_FOLDERS:
            subfolders[folder[:-1]].add(folder[-1])
        if not is_folder:
            files.append((path, member))
    # Zipping a folder puts everything under its name, which then counts as if it had been given itself.
    wrappers = len(place.parts) + (len({path[0] for path, _ in files}) == 1)
    for path, member in sorted(files, key=lambda file: file[0]):
        in_maildir = len(path) > 1 and path[-2] in MAILDIR_FOLDERS and is_maildir(subfolders[path[:-2]])
        if not (in_maildir and path[-2] == "tmp"):
            yield member, Place("/".join([place.name, *path]), place.parts + path, in_maildir, wrappers)


def _path_of(member: ZipInfo) -> _Path:
    name = member.orig_filename
    if not member.flag_bits & _UTF8_NAME:
        name = decode_name(name.encode("cp437"))
    # Only after decoding: in cp932 a backslash can be the second byte of a character.
    parts = name.partition("\0")[0].replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))


def _member_messages(
    archive: ZipFile, member: ZipInfo, place: Place, limits: Limits
) -> Iterator[FoundMessage | Unreadable]:
    if member.flag_bits & _ENCRYPTED:
        yield Unreadable.of(place.name, Refusal.ZIP_ENCRYPTED)
    elif member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        # zipfile expands the other methods without a bound on memory, or not at all.
        yield Unreadable.of(place.name, Refusal.ZIP_COMPRESSION)
    else:
        try:
            with archive.open(member) as stream:
                if is_zip(peek(stream)):
                    yield Unreadable.of(place.name, Refusal.ZIP_INSIDE_ZIP)
                else:
                    yield from file_messages(stream, place, limits)
        except _DAMAGE:
            yield Unreadable.of(place.name, Refusal.ZIP_ENTRY_DAMAGED)
