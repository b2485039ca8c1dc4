"""The table that the token models learn into: how often each token was counted in each class."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


class TokenCounts:
    """The whole table, or an excerpt that holds some tokens' rows beside the sums over all of them.

    An excerpt scores and learns exactly as the whole would, given examples made of the tokens that it
    was loaded for.
    """

    def __init__(self, classes: Iterable[str] = ()) -> None:
        self.classes = list(classes)
        self.totals: Integers = np.zeros(len(self.classes), np.int64)
        self.examples: Integers = np.zeros(len(self.classes), np.int64)
        self.vocabulary_size = 0
        self._rows: dict[str, int] = {}
        # Row 0 stays empty and stands for every token that has no row.
        self._table: Integers = np.zeros((1, len(self.classes)), np.int64)

    @classmethod
    def excerpt(
        cls,
        cells: Sequence[tuple[str, str, int]],
        totals: Mapping[str, int],
        examples: Mapping[str, int],
        vocabulary_size: int,
    ) -> "TokenCounts":
        """Build a table from `(token, label, count)` cells and the sums over the whole."""
        counts = cls(totals)
        counts.totals[:] = list(totals.values())
        counts.examples[:] = [examples[label] for label in totals]
        counts.vocabulary_size = vocabulary_size
        if cells:
            tokens, labels, values = zip(*cells, strict=True)
            columns = {label: counts.column(label) for label in dict.fromkeys(labels)}
            rows = counts._make_rows(tokens)
            counts._table[rows, list(map(columns.__getitem__, labels))] = values
        return counts

    def column(self, label: str) -> int:
        """Where a class stands in every array. A new class is added."""
        if label not in self.classes:
            self.classes.append(label)
            self.totals = np.append(self.totals, 0)
            self.examples = np.append(self.examples, 0)
            self._table = np.pad(self._table, ((0, 0), (0, 1)))
        return self.classes.index(label)

    def of(self, tokens: Sequence[str]) -> Integers:
        """A copy of the tokens' rows."""
        rows = np.fromiter(map(self._rows.get, tokens, repeat(0)), np.intp, len(tokens))
        return self._table.take(rows, axis=0)

    def add(self, tokens: Sequence[str], label: str, amounts: int | Integers) -> None:
        """Add to the counts of distinct tokens. A negative amount takes away."""
        column = self.column(label)
        rows = self._make_rows(tokens)
        known_before = self._count_known(rows)
        self._table[rows, column] += amounts
        self.totals[column] += np.broadcast_to(amounts, len(rows)).sum()
        self.vocabulary_size += self._count_known(rows) - known_before

    def add_examples(self, label: str, number: int) -> None:
        column = self.column(label)
        self.examples[column] += number

    def examples_of(self, label: str) -> int:
        return int(self.examples[self.classes.index(label)]) if label in self.classes else 0

    def vocabulary(self) -> list[str]:
        """The tokens here that some class has counted."""
        known = np.count_nonzero(self._table, axis=1).tolist()
        return [token for token, row in self._rows.items() if known[row]]

    def cells(self) -> Iterator[tuple[str, str, int]]:
        """Every `(token, label, count)` here whose count is not zero."""
        tokens = ["", *self._rows]
        rows, columns = np.nonzero(self._table)
        values = self._table[rows, columns]
        for row, column, count in zip(rows.tolist(), columns.tolist(), values.tolist(), strict=True):
            yield tokens[row], self.classes[column], count

    def _count_known(self, rows: NDArray[np.intp]) -> int:
        return int(np.count_nonzero(self._table[rows].any(axis=1)))

    def _make_rows(self, tokens: Sequence[str]) -> NDArray[np.intp]:
        index = self._rows
        rows = [index.setdefault(token, len(index) + 1) for token in tokens]
        if len(index) >= len(self._table):
            grown = np.zeros((2 * len(index), len(self.classes)), np.int64)
            grown[: len(self._table)] = self._table
            self._table = grown
        return np.array(rows, np.intp)
