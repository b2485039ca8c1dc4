"""Reads the messages in one file, on disk or in a zip."""

import re
import stat
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from mailfilter.mail.limits import MEGABYTE, Limits
from mailfilter.mail.mailboxes.folders import (
    folder_direction,
    gmail_direction,
    gmail_folder,
    gmail_label,
    has_trash_label,
    named_folder,
)
from mailfilter.mail.mailboxes.found import FoundMessage, Unreadable
from mailfilter.mail.mailboxes.marks import Marks, read_marks
from mailfilter.mail.mailboxes.mbox import is_mbox, split_mbox
from mailfilter.mail.mailboxes.places import Place
from mailfilter.mail.recognise import format_refusal
from mailfilter.mail.refusals import Refusal

_HEAD_BYTES = 8192
# Apple Mail's .emlx is a line with the message's length, the message, and a property list.
_EMLX_LENGTH = re.compile(rb"(\d{1,12}) *\n")


def open_file(path: Path) -> IO[bytes]:
    # Opening a pipe or a device could wait for ever.
    if not stat.S_ISREG(path.stat().st_mode):
        raise OSError("it is not an ordinary file")
    return path.open("rb")


def peek(stream: IO[bytes]) -> bytes:
    head = stream.read(_HEAD_BYTES)
    stream.seek(0)
    return head


def file_messages(stream: IO[bytes], place: Place, limits: Limits) -> Iterator[FoundMessage | Unreadable]:
    head = peek(stream)
    # Content comes before name: a user may well call a folder "subscriptions".
    if is_mbox(head) and not place.is_one_message:
        if b"\r" in head and b"\n" not in head:
            yield Unreadable.of(place.name, Refusal.MBOX_CR_LINE_ENDS)
        else:
            yield from _mbox_messages(stream, place, limits)
        return
    if place.is_housekeeping or (not head and place.may_be_empty_folder):
        return
    raw = read_message(stream, place.name, limits)
    if isinstance(raw, Unreadable):
        yield raw
        return
    if place.parts[-1].endswith(".emlx") and (length := _EMLX_LENGTH.match(raw)):
        raw = raw[length.end() : length.end() + int(length[1])]
    marks = read_marks(raw)
    found = _found(place.name, raw, marks, place.label_as_message, place.is_trashed_as_message, place.is_read)
    folder, kind = named_folder(place.parts[:-1], place.wrappers)
    direction = _direction(folder_direction(place.parts[:-1]), marks)
    yield replace(found, direction=direction, folder=folder, folder_kind=kind)


def read_message(stream: IO[bytes], name: str, limits: Limits) -> bytes | Unreadable:
    """The whole stream as one message, unchanged."""
    head = stream.read(_HEAD_BYTES)
    if not head:
        return Unreadable.of(name, Refusal.EMPTY_FILE)
    if refusal := format_refusal(head):
        return Unreadable.of(name, refusal)
    pieces, size = [head], len(head)
    while size <= limits.message_bytes and (piece := stream.read(MEGABYTE)):
        pieces.append(piece)
        size += len(piece)
    return b"".join(pieces) if size <= limits.message_bytes else _oversized(name, limits)


def _mbox_messages(stream: IO[bytes], place: Place, limits: Limits) -> Iterator[FoundMessage | Unreadable]:
    label, is_trashed = place.label_as_mbox, place.is_trashed_as_mbox
    of_folder = folder_direction(place.parts)
    named = named_folder(place.parts, min(place.wrappers, len(place.parts) - 1))
    for position, message in enumerate(split_mbox(stream, limits.message_bytes), start=1):
        name = f"{place.name}#{position}"
        if message.raw is None:
            yield _oversized(name, limits)
        elif not message.raw:
            yield Unreadable.of(name, Refusal.MBOX_EMPTY_ENTRY)
        else:
            marks = read_marks(message.raw)
            # Until it compacts a folder, Thunderbird keeps what was deleted or moved out of it:
            # spam that the user moved to Junk would be learned from the inbox as ham.
            if message.is_own_export or not marks.is_expunged:
                # Our own export gives back whatever was posted to the API, with any field on top.
                direction = of_folder if message.is_own_export else _direction(of_folder, marks)
                folder, kind = gmail_folder(marks.gmail_labels) if marks.gmail_labels else named
                found = _found(name, message.raw, marks, label, is_trashed)
                yield replace(found, direction=direction, folder=folder, folder_kind=kind)


def _direction(of_folder: str | None, marks: Marks) -> str | None:
    if of_folder == "received" or not marks.is_from_takeout:
        return of_folder
    return gmail_direction(marks.gmail_labels or []) or of_folder


def _found(
    name: str, raw: bytes, marks: Marks, label: str | None, is_trashed: bool, is_read: bool | None = None
) -> FoundMessage:
    # A sender can write Gmail's header too, so it never lifts a message out of a spam folder.
    if marks.gmail_labels is not None and label != "spam":
        label = gmail_label(marks.gmail_labels)
    return FoundMessage(
        name,
        raw,
        folder_label=label,
        is_read=marks.is_read if is_read is None else is_read,
        is_trashed=is_trashed or has_trash_label(marks.gmail_labels or []),
        is_sorted=label == "spam" or marks.gmail_labels is not None,
    )


def _oversized(name: str, limits: Limits) -> Unreadable:
    return Unreadable.of(name, Refusal.MESSAGE_TOO_LARGE, limit_bytes=limits.message_bytes)
