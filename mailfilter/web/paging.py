"""Keyset paging: a page costs the same however deep it is, and new mail does not shift it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.core.exceptions import BadRequest
from django.db.models import Expression, F, QuerySet
from django.db.models.functions import Abs

from mailfilter.models import Message

PAGE_SIZE = 50

Key = tuple[Any, int]


@dataclass(frozen=True, slots=True)
class Order:
    """By one value, and then by id. Each order has an index."""

    expression: F | Expression
    value_of: Callable[[Message], Any]
    read: Callable[[str], Any]
    descends: bool

    def reversed(self) -> "Order":
        return replace(self, descends=not self.descends)

    def key(self, message: Message) -> Key:
        return self.value_of(message), message.pk

    def following(self, messages: QuerySet[Message], key: Key | None = None) -> QuerySet[Message]:
        """The messages in this order, from the start or from just after `key`."""
        sign, onward, backward = ("-", "lte", "gte") if self.descends else ("", "gte", "lte")
        ordered: QuerySet[Message] = messages.alias(rank=self.expression).order_by(f"{sign}rank", f"{sign}pk")
        if key is None:
            return ordered
        passed = {"rank": key[0], f"pk__{backward}": key[1]}
        return ordered.filter(**{f"rank__{onward}": key[0]}).exclude(**passed)

    def cursor(self, message: Message) -> str:
        return "{}_{}".format(*self.key(message))

    def parse(self, cursor: object) -> Key:
        try:
            value, message_id = str(cursor).split("_")
            return self.read(value), int(message_id)
        except (ValueError, OverflowError, OSError) as error:
            raise BadRequest("Not a page cursor.") from error


def _read_time(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None or moment.utcoffset():
        raise ValueError("A cursor's time is in UTC.")
    return moment


NEWEST_FIRST = Order(F("received_at"), lambda message: message.received_at, _read_time, descends=True)
MOST_DOUBTFUL_FIRST = Order(Abs("log_odds"), lambda message: abs(message.log_odds), float, descends=False)


@dataclass(frozen=True, slots=True)
class Page:
    messages: list[Message]
    before: str = ""
    after: str = ""
    """The cursors of the pages on either side; empty where there is none."""


def page_of(messages: QuerySet[Message], query: Mapping[str, object], order: Order) -> Page:
    """The page that `after` or `before` in the query names. If that has emptied, the nearest."""
    backwards = order.reversed()

    def take(way: Order, key: Key | None = None) -> tuple[list[Message], bool]:
        rows = list(way.following(messages, key)[: PAGE_SIZE + 1])
        return rows[:PAGE_SIZE], len(rows) > PAGE_SIZE

    def page(rows: list[Message], has_before: bool, has_after: bool) -> Page:
        return Page(
            rows, order.cursor(rows[0]) if has_before else "", order.cursor(rows[-1]) if has_after else ""
        )

    if cursor := query.get("after"):
        rows, has_more = take(order, order.parse(cursor))
        if rows:
            return page(rows, backwards.following(messages, order.key(rows[0])).exists(), has_more)
        rows, has_more = take(backwards)
        return page(rows[::-1], has_more, False)
    if cursor := query.get("before"):
        rows, has_more = take(backwards, order.parse(cursor))
        if has_more:
            return page(rows[::-1], True, order.following(messages, order.key(rows[0])).exists())
    rows, has_more = take(order)
    return page(rows, False, has_more)
