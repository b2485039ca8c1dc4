"""Reads the messages in one file, on disk or in an archive."""

import stat
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.limits import MEGABYTE, Limits
from mailfilter.mail.mailboxes.apple import FindDetached, read_emlx, reattached
from mailfilter.mail.mailboxes.dotted import split_dotted
from mailfilter.mail.mailboxes.found import FoundMessage, Unreadable
from mailfilter.mail.mailboxes.lines import begins_message
from mailfilter.mail.mailboxes.marks import read_marks
from mailfilter.mail.mailboxes.mbox import is_mbox, split_mbox
from mailfilter.mail.mailboxes.places import Place
from mailfilter.mail.mailboxes.streams import peek
from mailfilter.mail.mailboxes.surroundings import as_deleted_copy, found_alone, found_in_mbox
from mailfilter.mail.refusals import Refusal
from mailfilter.mail.saved_forms import format_refusal


def open_file(path: Path) -> IO[bytes]:
    # Opening a pipe or a device could wait for ever.
    if not stat.S_ISREG(path.stat().st_mode):
        raise OSError("it is not an ordinary file")
    return path.open("rb")


def file_messages(
    stream: IO[bytes], place: Place, limits: Limits, detached: FindDetached | None = None
) -> Iterator[FoundMessage | Unreadable]:
    head = peek(stream)
    # Content comes before name: a user may well call a folder "subscriptions".
    if is_mbox(head) and not place.is_one_message:
        if b"\r" in head and b"\n" not in head:
            yield Unreadable.of(place.name, Refusal.MBOX_CR_LINE_ENDS)
        else:
            yield from _mbox_messages(stream, place, limits)
    elif place.is_housekeeping or (not head and place.may_be_empty_folder):
        return
    elif begins_message(head) and not place.is_one_message:
        yield from _dotted_messages(stream, place, limits)
    else:
        try:
            yield _one_message(stream, head, place, limits, detached)
        except RefusedMail as error:
            yield Unreadable.from_error(place.name, error)


def read_message(stream: IO[bytes], name: str, limits: Limits) -> bytes | Unreadable:
    """The whole stream as one message, unchanged."""
    head = stream.read(512)
    if not head:
        return Unreadable.of(name, Refusal.EMPTY_FILE)
    if refusal := format_refusal(head):
        return Unreadable.of(name, refusal)
    return _whole(head, stream, name, limits)


def _whole(head: bytes, stream: IO[bytes], name: str, limits: Limits) -> bytes | Unreadable:
    pieces, size = [head], len(head)
    while size <= limits.message_bytes and (piece := stream.read(MEGABYTE)):
        pieces.append(piece)
        size += len(piece)
    return b"".join(pieces) if size <= limits.message_bytes else _oversized(name, limits)


def _one_message(
    stream: IO[bytes], head: bytes, place: Place, limits: Limits, detached: FindDetached | None
) -> FoundMessage | Unreadable:
    is_msg = format_refusal(head) is Refusal.OUTLOOK_MSG
    raw = _whole(b"", stream, place.name, limits) if is_msg else read_message(stream, place.name, limits)
    if isinstance(raw, Unreadable):
        return raw
    if is_msg:
        from mailfilter.mail.mailboxes.outlook import msg_as_mime

        return found_alone(place, msg_as_mime(raw, limits))
    if not place.parts[-1].endswith(".emlx"):
        return found_alone(place, raw)
    emlx = read_emlx(raw)
    is_partial = place.parts[-1].endswith(".partial.emlx")
    found = found_alone(
        place, reattached(emlx.raw, detached, limits) if detached and is_partial else emlx.raw
    )
    if emlx.is_read is not None:
        found = replace(found, is_read=emlx.is_read)
    return as_deleted_copy(found) if emlx.is_deleted else found


def _dotted_messages(stream: IO[bytes], place: Place, limits: Limits) -> Iterator[FoundMessage | Unreadable]:
    is_becky = place.parts[-1].lower().endswith(".bmf")
    messages = split_dotted(stream, limits.message_bytes, is_certain=is_becky)
    first = list(islice(messages, 2))
    # Where it lies in no folder, a file of many messages is a folder itself, as an mbox is.
    is_folder = len(first) > 1 and (len(place.parts) == 1 or not is_becky)
    for position, raw in enumerate(chain(first, messages), start=1):
        name = f"{place.name}#{position}" if len(first) > 1 else place.name
        if raw is None:
            yield _oversized(name, limits)
        elif is_folder:
            yield found_in_mbox(name, place, raw, read_marks(raw))
        else:
            yield replace(found_alone(place, raw), name=name)


def _mbox_messages(stream: IO[bytes], place: Place, limits: Limits) -> Iterator[FoundMessage | Unreadable]:
    for position, message in enumerate(split_mbox(stream, limits.message_bytes), start=1):
        name = f"{place.name}#{position}"
        if message.raw is None:
            yield _oversized(name, limits)
        elif not message.raw:
            yield Unreadable.of(name, Refusal.MBOX_EMPTY_ENTRY)
        else:
            marks = read_marks(message.raw)
            if message.is_own_export:
                # Our own export gives back whatever was posted to the API, with any field on top.
                marks = replace(marks, is_expunged=False, is_deleted=False, is_from_takeout=False)
            # Until it compacts a folder, Thunderbird keeps what was deleted or moved out of it:
            # spam that the user moved to Junk would be learned from the inbox as ham.
            if not marks.is_expunged:
                yield found_in_mbox(name, place, message.raw, marks)


def _oversized(name: str, limits: Limits) -> Unreadable:
    return Unreadable.of(name, Refusal.MESSAGE_TOO_LARGE, limit_bytes=limits.message_bytes)
