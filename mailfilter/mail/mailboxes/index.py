"""Reads a corpus index: one `label path` line for each message, with paths relative to the index."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mailfilter.mail.limits import DEFAULT_LIMITS, Limits
from mailfilter.mail.mailboxes.files import open_file, read_message
from mailfilter.mail.mailboxes.found import FoundMessage, Unreadable, failed
from mailfilter.mail.mailboxes.places import shown


class BadIndex(ValueError):
    """The file is not a corpus index. The text names the line, and is fit to show to the user."""


@dataclass(frozen=True)
class IndexEntry:
    label: str
    path: Path


def read_index(index: Path) -> list[IndexEntry]:
    try:
        with index.open(encoding="utf-8-sig", errors="surrogateescape") as lines:
            return [
                _entry(index, number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()
            ]
    except OSError as error:
        raise BadIndex(f"{shown(index)}: {failed(shown(index), error).reason}") from error


def indexed_messages(
    entries: Iterable[IndexEntry], limits: Limits = DEFAULT_LIMITS
) -> Iterator[FoundMessage | Unreadable]:
    """Yields one result for each entry, in order: the file's bytes unchanged, or why not."""
    for entry in entries:
        name = shown(entry.path)
        try:
            with open_file(entry.path) as stream:
                raw = read_message(stream, name, limits)
        except (OSError, ValueError) as error:
            raw = failed(name, error)
        yield raw if isinstance(raw, Unreadable) else FoundMessage(name, raw, label=entry.label)


def _entry(index: Path, number: int, line: str) -> IndexEntry:
    fields = line.split(maxsplit=1)
    if "\0" in line or not fields[0].isprintable():
        problem = "this is not UTF-8 text. Save the index as UTF-8"
    elif len(fields) < 2 or fields[0].endswith(":"):  # a colon is the sign of a message given by mistake
        problem = f'expected a label and a path, as in "spam mail/1.eml", but found {line[:80]!r}'
    else:
        return IndexEntry(fields[0], index.parent / fields[1])
    raise BadIndex(f"{shown(index)}, line {number}: {problem}.")
