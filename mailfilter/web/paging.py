"""A page of a list: by cursor for mail, and by number for lists that are short enough to count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core import paginator
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest

from mailfilter.models import Message
from mailfilter.triage.mailbox.ordering import BadCursor, Order, Position

PAGE_SIZE = 50


@dataclass(frozen=True, slots=True)
class Page:
    messages: list[Message]
    before: str = ""
    after: str = ""
    """The cursors of the pages on either side; empty where there is none."""


def page_of(messages: QuerySet[Message], query: Mapping[str, object], order: Order) -> Page:
    """The page that `after` or `before` in the query names. If that has emptied, the nearest."""
    backwards = order.reversed()

    def take(way: Order, position: Position | None = None) -> tuple[list[Message], bool]:
        rows = list(way.following(messages, position)[: PAGE_SIZE + 1])
        return rows[:PAGE_SIZE], len(rows) > PAGE_SIZE

    def page(rows: list[Message], has_before: bool, has_after: bool) -> Page:
        return Page(
            rows, order.cursor(rows[0]) if has_before else "", order.cursor(rows[-1]) if has_after else ""
        )

    if cursor := query.get("after"):
        rows, has_more = take(order, _parse(order, cursor))
        if rows:
            return page(rows, backwards.following(messages, order.position(rows[0])).exists(), has_more)
        rows, has_more = take(backwards)
        return page(rows[::-1], has_more, False)
    if cursor := query.get("before"):
        rows, has_more = take(backwards, _parse(order, cursor))
        if has_more:
            return page(rows[::-1], True, order.following(messages, order.position(rows[0])).exists())
    rows, has_more = take(order)
    return page(rows, False, has_more)


def _parse(order: Order, cursor: object) -> Position:
    try:
        return order.parse(str(cursor))
    except BadCursor:
        raise BadRequest("Not a page cursor.") from None


ROWS_A_PAGE = 50


def paged(
    request: HttpRequest, rows: QuerySet[Any] | Sequence[object], size: int = ROWS_A_PAGE
) -> "paginator.Page[Any]":
    return paginator.Paginator(rows, size).get_page(request.GET.get("page"))
