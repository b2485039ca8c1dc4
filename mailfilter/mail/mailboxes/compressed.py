"""Reads a tar archive or a compressed file.

Neither says how much it holds, so each is read twice: first to check it, then for its mail.
"""

import tarfile
from collections.abc import Iterator
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO

from mailfilter.mail.errors import OverLimit, RefusedMail
from mailfilter.mail.limits import MEGABYTE, Limits
from mailfilter.mail.mailboxes import zips
from mailfilter.mail.mailboxes.apple import detached_from
from mailfilter.mail.mailboxes.found import FoundMessage, Unreadable
from mailfilter.mail.mailboxes.members import MemberPath, Members, is_tar, member_messages
from mailfilter.mail.mailboxes.places import Place, decode_name
from mailfilter.mail.mailboxes.streams import DAMAGE, Budget, Overspent, expanded, joined, peek, pieces_of
from mailfilter.mail.refusals import Refusal

_DAMAGE = (*DAMAGE, tarfile.TarError, RecursionError, IndexError)
_HEADER_BYTES = MEGABYTE
_NAME_CHARACTERS = 4096


def packed_messages(stream: IO[bytes], place: Place, limits: Limits) -> Iterator[FoundMessage | Unreadable]:
    size = stream.seek(0, 2)
    stream.seek(0)
    budget = zips.budget_for(size)
    try:
        content = joined(budget.spend(expanded(stream)))
        if is_tar(peek(content)):
            yield from _tar_messages(stream, content, place, limits, budget)
        else:
            for _ in pieces_of(content):
                pass
            stream.seek(0)
            yield from member_messages(stream, place, limits, zips.budget_for(size))
    except Overspent:
        yield Unreadable.of(place.name, Refusal.ARCHIVE_EXPANDS_TOO_FAR, limit=zips.MAX_EXPANSION)
    except RefusedMail as error:
        yield Unreadable.from_error(place.name, error)
    except _DAMAGE:
        yield Unreadable.of(place.name, Refusal.ARCHIVE_DAMAGED)


def _tar_messages(
    stream: IO[bytes], content: IO[bytes], place: Place, limits: Limits, budget: Budget
) -> Iterator[FoundMessage | Unreadable]:
    # A tar is read only forwards, so the files that Apple Mail detached are set aside for their messages.
    with SpooledTemporaryFile(8 * MEGABYTE) as aside:
        members = _survey(content, place, aside)
        stream.seek(0)
        for path, member, pieces in _entries(joined(expanded(stream))):
            if member.isdir() or not (inner := members.place_of(path)):
                continue
            if pieces is None:
                yield Unreadable.of(inner.name, Refusal.ARCHIVE_LINK)
                continue
            try:
                yield from member_messages(joined(pieces), inner, limits, budget, members.detached_of(inner))
            except DAMAGE:
                yield Unreadable.of(inner.name, Refusal.ARCHIVE_DAMAGED)


def _survey(content: IO[bytes], place: Place, aside: IO[bytes]) -> Members:
    listing: list[tuple[MemberPath, bool]] = []
    detached = []
    for path, member, pieces in _entries(content):
        listing.append((path, member.isdir()))
        if len(listing) > zips.MAX_ENTRIES:
            raise OverLimit.of(Refusal.ARCHIVE_TOO_MANY_ENTRIES, limit=zips.MAX_ENTRIES)
        if len(path) > zips.MAX_FOLDER_DEPTH:
            raise OverLimit.of(Refusal.ARCHIVE_TOO_DEEP, limit=zips.MAX_FOLDER_DEPTH)
        if pieces and detached_from(place.parts + path):
            detached.append((path, partial(_slice, aside, aside.tell(), member.size)))
            for piece in pieces:
                aside.write(piece)
    members = Members(place, listing)
    for path, open_it in detached:
        members.note_detached(path, open_it)
    return members


def _entries(content: IO[bytes]) -> Iterator[tuple[MemberPath, tarfile.TarInfo, Iterator[bytes] | None]]:
    # tarfile holds an extended header in memory, however long it claims to be.
    to_next_member = Budget(_HEADER_BYTES)
    source = joined(to_next_member.spend(pieces_of(content)))
    with tarfile.open(fileobj=source, mode="r|", bufsize=tarfile.BLOCKSIZE, encoding="utf-8") as archive:
        while member := archive.next():
            if len(member.name) > _NAME_CHARACTERS or member.size < 0:
                raise tarfile.ReadError
            archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header
            to_next_member.left = member.size + _HEADER_BYTES
            parts = member.name.encode(errors="surrogateescape").split(b"/")
            path = tuple(decode_name(part) for part in parts if part not in (b"", b"."))
            file = archive.extractfile(member) if member.isreg() and not member.issparse() else None
            yield path, member, pieces_of(file) if file else None
    # tarfile takes a damaged or missing header for the end, which is at least two blocks of zeros.
    # Reading on also has the compressed file's checksum checked.
    if source.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError
    if any(piece.strip(b"\0") for piece in pieces_of(source)):
        raise tarfile.ReadError


def _slice(file: IO[bytes], start: int, size: int) -> IO[bytes]:
    file.seek(start)
    return joined(file.read(min(left, MEGABYTE)) for left in range(size, 0, -MEGABYTE))
