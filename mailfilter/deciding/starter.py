"""The counts that ship with the product, and advise a user from the first message."""

from functools import cache
from pathlib import Path

from mailfilter.bayes import Adviser
from mailfilter.bayes.advisers import STARTER

COUNTS = Path(__file__).with_name("starter.tsv")
"""A line for each token, with its counts in spam and in good mail. `make starter` writes it."""
LABELS = 1000
"""Its experience, in labels of each class."""


@cache
def starter() -> Adviser:
    return read_starter(COUNTS.read_text(encoding="utf-8"))


def read_starter(table: str) -> Adviser:
    cells = (line.split("\t") for line in table.removesuffix("\n").split("\n"))
    rows = [(token, int(spam), int(ham)) for token, spam, ham in cells]
    return Adviser.of(STARTER, LABELS, rows, sum(row[1] for row in rows), sum(row[2] for row in rows))
