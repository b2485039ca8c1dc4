"""The mail behind "Try with sample mail", in Japanese and English.

The messages are fictional, model-written and model-labelled: no person or company in them is real, and
every host is a reserved example name. They show the product at work and are no measure of its accuracy.

Each TOML file holds one language and kind, oldest first; `compose` lists the keys of an entry. An entry
with `labelled = false` is among the newest mail, and is left for the model to judge.
"""

import random
import tomllib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from importlib.resources import files

from .compose import Entry, compose

__all__ = ["Sample", "sample_messages"]

_LANGUAGES = ("en", "ja")
_KINDS = ("ham", "spam")
_PERIOD = timedelta(days=10)


@dataclass(frozen=True, slots=True)
class Sample:
    raw: bytes = field(repr=False)
    label: str | None
    date: datetime


def sample_messages(now: datetime) -> list[Sample]:
    """Every sample, oldest first, dated within the ten days before `now`, which should be aware."""
    # Seeded, so that the mail arrives irregularly yet teaches everyone the same model.
    chance = random.Random(0)
    entries = _interleaved(chance)
    slot = _PERIOD / len(entries)
    samples = []
    for number, (entry, label) in enumerate(entries):
        date = (now - _PERIOD + slot * (number + 0.1 + 0.8 * chance.random())).replace(microsecond=0)
        samples.append(Sample(compose(entry, date), label, date))
    return samples


def _interleaved(chance: random.Random) -> list[tuple[Entry, str | None]]:
    """The labelled entries and then the rest, with the files shuffled together but each kept in order."""
    placed: list[tuple[float, Entry, str | None]] = []
    for language in _LANGUAGES:
        for kind in _KINDS:
            entries = _read(f"{language}_{kind}.toml")
            for start, label in enumerate((kind, None)):
                group = [entry for entry in entries if entry.get("labelled", True) == bool(label)]
                for number, entry in enumerate(group):
                    placed.append((start + (number + chance.random()) / len(group), entry, label))
    placed.sort(key=lambda item: item[0])
    return [(entry, label) for _, entry, label in placed]


def _read(name: str) -> list[Entry]:
    entries: list[Entry] = tomllib.loads((files(__name__) / name).read_text(encoding="utf-8"))["message"]
    return entries
