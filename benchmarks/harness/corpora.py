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

    def sample(self, size: int) -> list[bytes]:
        """Messages taken evenly from the first to the last."""
        paths = self.paths()
        size = min(size, len(paths))
        return [paths[number * len(paths) // size].read_bytes() for number in range(size)]


def corpora_in(folder: Path) -> list[Corpus]:
    return [Corpus(index) for index in sorted(folder.resolve().glob("*/index"))]
