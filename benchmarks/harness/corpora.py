from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mailfilter.mail.mailboxes import IndexEntry
from mailfilter.mail.mailboxes.index import read_index


@dataclass(frozen=True)
class Corpus:
    index: Path

    @property
    def name(self) -> str:
        return self.index.parent.name

    @cached_property
    def entries(self) -> list[IndexEntry]:
        return read_index(self.index)

    @property
    def is_spam_or_ham(self) -> bool:
        return {entry.label for entry in self.entries} == {"spam", "ham"}

    def paths(self, label: str | None = None) -> list[Path]:
        return [entry.path for entry in self.entries if label in (None, entry.label)]

    def samples(self, number: int, size: int) -> list[list[bytes]]:
        """Samples that share no message, each taken evenly from the first to the last.

        A server remembers tokens that it has met, so sending a message twice would flatter it.
        """
        paths = self.paths()
        total = min(number * size, len(paths)) // number * number
        chosen = [paths[position * len(paths) // total].read_bytes() for position in range(total)]
        return [chosen[first::number] for first in range(number)]


def corpora_in(folder: Path) -> list[Corpus]:
    return [Corpus(index) for index in sorted(folder.resolve().glob("*/index"))]
