"""Walks whatever path the user gave, and hands each file to its reader."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from mailfilter.mail.limits import DEFAULT_LIMITS, Limits
from mailfilter.mail.mailboxes.apple import FindDetached, detached_from, detached_on_disk
from mailfilter.mail.mailboxes.compressed import packed_messages
from mailfilter.mail.mailboxes.files import file_messages, open_file
from mailfilter.mail.mailboxes.found import FoundMessage, Unreadable, failed
from mailfilter.mail.mailboxes.members import is_tar, is_zip
from mailfilter.mail.mailboxes.places import MAILDIR_FOLDERS, Place, is_hidden, is_maildir, shown
from mailfilter.mail.mailboxes.streams import is_compressed, peek
from mailfilter.mail.mailboxes.zips import zip_messages
from mailfilter.mail.refusals import Refusal


def find_messages(path: Path, limits: Limits = DEFAULT_LIMITS) -> Iterator[FoundMessage | Unreadable]:
    """Yields every message at or under `path`, in order of name. Never raises."""
    place = Place(shown(path), (shown(path.name or path.absolute().name),))
    return _or_none_found(place, _walk(path, place, limits))


def messages_in_file(
    file: IO[bytes], name: str, limits: Limits = DEFAULT_LIMITS
) -> Iterator[FoundMessage | Unreadable]:
    """The same for an open file, such as an upload."""
    place = Place(name, (Path(name).name,))
    try:
        yield from _or_none_found(place, _read_stream(file, place, limits))
    except (OSError, ValueError) as error:
        yield failed(name, error)


def _or_none_found(
    place: Place, found: Iterator[FoundMessage | Unreadable]
) -> Iterator[FoundMessage | Unreadable]:
    yield next(found, Unreadable.of(place.name, Refusal.NO_MESSAGES))
    yield from found


def _walk(root: Path, root_place: Place, limits: Limits) -> Iterator[FoundMessage | Unreadable]:
    pending = [(root, root_place)]
    visited: set[Path] = set()  # links can lead back to a folder
    while pending:
        path, place = pending.pop()
        try:
            if not path.is_dir():
                if not detached_from(place.parts):
                    with open_file(path) as stream:
                        yield from _read_stream(stream, place, limits, partial(detached_on_disk, path))
            elif (real_path := path.resolve()) not in visited:
                visited.add(real_path)
                pending.extend(reversed(_children(path, place)))
        except (OSError, ValueError) as error:
            yield failed(place.name, error)


def _children(folder: Path, place: Place) -> list[tuple[Path, Place]]:
    names = sorted(child.name for child in folder.iterdir() if not is_hidden(child.name))
    if _is_maildir(folder) and "tmp" in names:
        names.remove("tmp")  # deliveries that have not finished
    in_maildir = folder.name in MAILDIR_FOLDERS and _is_maildir(folder.parent)
    # A Maildir's "cur" given alone could be any folder's, so its place suggests no label.
    in_maildir = in_maildir and len(place.parts) > 1
    return [
        (
            folder / name,
            Place(f"{place.name.rstrip('/')}/{shown(name)}", (*place.parts, shown(name)), in_maildir),
        )
        for name in names
    ]


def _is_maildir(folder: Path) -> bool:
    return is_maildir({name for name in MAILDIR_FOLDERS if (folder / name).is_dir()})


def _read_stream(
    stream: IO[bytes], place: Place, limits: Limits, detached: FindDetached | None = None
) -> Iterator[FoundMessage | Unreadable]:
    head = peek(stream)
    if is_zip(head):
        return zip_messages(stream, place, limits)
    if is_compressed(head) or is_tar(head):
        return packed_messages(stream, place, limits)
    return file_messages(stream, place, limits, detached)
