"""The orders of lists. A list goes on from a row's key and id, so a deep page costs no more than the first,
and new mail does not shift it."""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from typing import Any, TypeVar, cast

from django.db.models import Expression, F, Model, QuerySet
from django.db.models.functions import Abs

Row = TypeVar("Row", bound=Model)
Position = tuple[Any, int]

_EPOCH = datetime.min.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_NUMBER = "([0-7]?[0-9a-f]{1,15})"


class BadCursor(ValueError):
    """The text is not a cursor of this list."""


def write_cursor(kind: str, key: int, row_id: int) -> str:
    return f"{kind}{key:x}-{row_id:x}"


def read_cursor(kind: str, cursor: str) -> tuple[int, int]:
    if parts := re.fullmatch(f"{kind}{_NUMBER}-{_NUMBER}", cursor):
        return int(parts[1], 16), int(parts[2], 16)
    raise BadCursor


@dataclass(frozen=True, slots=True)
class Order:
    """By one key and then by id, with an index for each. A cursor holds the key as a whole number."""

    cursor_kind: str
    key: F | Expression
    key_of: Callable[[Any], Any]
    descends: bool = True
    to_number: Callable[[Any], int] = int
    from_number: Callable[[int], Any] = int

    def reversed(self) -> "Order":
        return replace(self, descends=not self.descends)

    def position(self, row: Model) -> Position:
        return self.key_of(row), row.pk

    def cursor(self, row: Model) -> str:
        return write_cursor(self.cursor_kind, self.to_number(self.key_of(row)), row.pk)

    def parse(self, cursor: str) -> Position:
        number, row_id = read_cursor(self.cursor_kind, cursor)
        try:
            return self.from_number(number), row_id
        except OverflowError:
            raise BadCursor from None

    def following(self, rows: QuerySet[Row], position: Position | None = None) -> QuerySet[Row]:
        """The rows in this order, from the start or from just after `position`."""
        sign, onward, backward = ("-", "lte", "gte") if self.descends else ("", "gte", "lte")
        ordered = cast(QuerySet[Row], rows.alias(rank=self.key)).order_by(f"{sign}rank", f"{sign}pk")
        if position is None:
            return ordered
        key, row_id = position
        # A range and an exception to it, as SQLite does not seek in an index by an OR.
        return ordered.filter(**{f"rank__{onward}": key}).exclude(**{"rank": key, f"pk__{backward}": row_id})


LAST_MADE_FIRST = Order("i", F("pk"), attrgetter("pk"))
NEWEST_FIRST = Order(
    "t",
    F("received_at"),
    attrgetter("received_at"),
    to_number=lambda time: (time - _EPOCH) // _MICROSECOND,
    from_number=lambda number: _EPOCH + number * _MICROSECOND,
)
MOST_DOUBTFUL_FIRST = Order(
    "d",
    Abs("log_odds"),
    lambda message: abs(message.log_odds),
    descends=False,
    to_number=lambda distance: int.from_bytes(struct.pack(">d", distance)),
    from_number=lambda number: struct.unpack(">d", number.to_bytes(8))[0],
)
