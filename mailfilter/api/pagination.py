"""A list goes on from its last row's key and id, so a deep page costs no more than the first."""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import F
from django.db.models.expressions import Combinable
from django.db.models.functions import Abs
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from .inputs import Input

DEFAULT_PAGE_SIZE = 50
MAX_PAGE_SIZE = 500

_EPOCH = datetime.min.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_NUMBER = "([0-7]?[0-9a-f]{1,15})"
_NOT_A_CURSOR = {"cursor": ["This is not a cursor of this list. Send it as it was given."]}


@dataclass(frozen=True, slots=True)
class Order:
    """What a list is sorted by, and how a cursor holds that key as a whole number."""

    cursor_kind: str
    key: Combinable
    descends: bool = True
    to_number: Callable[[Any], int] = int
    from_number: Callable[[int], Any] = int


LAST_MADE = Order("i", F("pk"))
LAST_RECEIVED = Order(
    "t",
    F("received_at"),
    to_number=lambda time: (time - _EPOCH) // _MICROSECOND,
    from_number=lambda number: _EPOCH + number * _MICROSECOND,
)
MOST_DOUBTFUL = Order(
    "d",
    Abs("log_odds"),
    descends=False,
    to_number=lambda distance: int.from_bytes(struct.pack(">d", abs(distance))),
    from_number=lambda number: struct.unpack(">d", number.to_bytes(8))[0],
)


class PageQuery(Input):
    cursor = serializers.CharField(required=False)
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=DEFAULT_PAGE_SIZE)


def write_cursor(kind: str, key: int, row_id: int) -> str:
    return f"{kind}{key:x}-{row_id:x}"


def read_cursor(kind: str, cursor: str) -> tuple[int, int]:
    if parts := re.fullmatch(f"{kind}{_NUMBER}-{_NUMBER}", cursor):
        return int(parts[1], 16), int(parts[2], 16)
    raise serializers.ValidationError(_NOT_A_CURSOR)


def _after(queryset: Any, order: Order, cursor: str) -> Any:
    number, row_id = read_cursor(order.cursor_kind, cursor)
    try:
        key = order.from_number(number)
    except OverflowError:
        raise serializers.ValidationError(_NOT_A_CURSOR) from None
    # A range and an exception to it, as SQLite does not seek in an index by an OR.
    if order.descends:
        return queryset.filter(page_key__lte=key).exclude(page_key=key, pk__gte=row_id)
    return queryset.filter(page_key__gte=key).exclude(page_key=key, pk__lte=row_id)


class KeysetPagination(BasePagination):
    """Pages in the view's `order`, or else with the last made first."""

    next_url: str | None = None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = PageQuery.from_query(request)
        order, limit = getattr(view, "order", LAST_MADE), query["limit"]
        queryset = queryset.annotate(page_key=order.key)
        if "cursor" in query:
            queryset = _after(queryset, order, query["cursor"])
        sign = "-" if order.descends else ""
        rows = list(queryset.order_by(f"{sign}page_key", f"{sign}pk")[: limit + 1])
        if len(rows) > limit:
            last = rows[limit - 1]
            cursor = write_cursor(order.cursor_kind, order.to_number(last.page_key), last.pk)
            self.next_url = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next_url})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        next_url = {
            "type": "string",
            "format": "uri",
            "nullable": True,
            "description": "The URL of the next page, or null on the last.",
        }
        return {
            "type": "object",
            "required": ["results", "next"],
            "properties": {"results": schema, "next": next_url},
        }

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        limit = {"type": "integer", "minimum": 1, "maximum": MAX_PAGE_SIZE, "default": DEFAULT_PAGE_SIZE}
        return [
            {
                "name": "cursor",
                "in": "query",
                "description": "As `next` gives it.",
                "schema": {"type": "string"},
            },
            {"name": "limit", "in": "query", "description": "The size of a page.", "schema": limit},
        ]
