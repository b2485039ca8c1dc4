"""What zips and tar archives share: where each member lies, and how it is read."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import IO

from mailfilter.mail.limits import Limits
from mailfilter.mail.mailboxes.apple import Detached, FindDetached, detached_from
from mailfilter.mail.mailboxes.files import file_messages
from mailfilter.mail.mailboxes.found import FoundMessage, Unreadable
from mailfilter.mail.mailboxes.places import MAILDIR_FOLDERS, Place, is_hidden, is_maildir
from mailfilter.mail.mailboxes.streams import Budget, expanded, is_compressed, joined, peek
from mailfilter.mail.refusals import Refusal

MemberPath = tuple[str, ...]


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(head: bytes) -> bool:
    return head.startswith((b"ustar\x0000", b"ustar  \0"), 257)


class Members:
    def __init__(self, archive: Place, listing: Sequence[tuple[MemberPath, bool]]) -> None:
        """`listing` has each member's path, and whether it is a folder."""
        self._archive = archive
        self._subfolders: defaultdict[MemberPath, set[str]] = defaultdict(set)
        self._detached: defaultdict[str, dict[str, Detached]] = defaultdict(dict)
        tops = set()
        for path, is_folder in listing:
            if _is_shown(path):
                folder = path if is_folder else path[:-1]
                if folder and folder[-1] in MAILDIR_FOLDERS:
                    self._subfolders[folder[:-1]].add(folder[-1])
                if not is_folder:
                    tops.add(path[0])
        # Packing a folder puts everything under its name, which then counts as if it had been given itself.
        self._wrappers = len(archive.parts) + (len(tops) == 1)

    def place_of(self, path: MemberPath) -> Place | None:
        """None for a file that is not read by itself."""
        parts = self._archive.parts + path
        if not _is_shown(path) or detached_from(parts):
            return None
        in_maildir = len(path) > 1 and path[-2] in MAILDIR_FOLDERS and is_maildir(self._subfolders[path[:-2]])
        if in_maildir and path[-2] == "tmp":
            return None
        return Place("/".join([self._archive.name, *path]), parts, in_maildir, self._wrappers)

    def note_detached(self, path: MemberPath, open_it: Callable[[], IO[bytes]]) -> None:
        if _is_shown(path) and (owner := detached_from(self._archive.parts + path)):
            message, number = owner
            self._detached[message][number] = Detached(open_it, path[-1].endswith(".emlxpart"))

    def detached_of(self, place: Place) -> FindDetached:
        # Only once, or an archive that repeats a name could have one file read without end.
        return self._detached.pop("/".join(place.parts), {}).get


def member_messages(
    stream: IO[bytes], place: Place, limits: Limits, budget: Budget, detached: FindDetached | None = None
) -> Iterator[FoundMessage | Unreadable]:
    """Reads a file that may be compressed, but opens no archive. Raises `Overspent`, or one of `DAMAGE`."""
    if is_compressed(peek(stream)):
        stream = joined(budget.spend(expanded(stream)))
        stem, _, suffix = place.parts[-1].rpartition(".")
        if stem and suffix.lower() in ("gz", "zst", "bz2"):
            place = replace(place, parts=(*place.parts[:-1], stem))
    head = peek(stream)
    if is_zip(head):
        yield Unreadable.of(place.name, Refusal.ZIP_INSIDE_ZIP)
    elif is_tar(head) or is_compressed(head):
        yield Unreadable.of(place.name, Refusal.ARCHIVE_INSIDE_ARCHIVE)
    else:
        yield from file_messages(stream, place, limits, detached)


def _is_shown(path: MemberPath) -> bool:
    return bool(path) and not any(map(is_hidden, path))
