"""Lists run newest first, and go on from the last row's time and id, so a deep page costs no more."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

DEFAULT_PAGE_SIZE = 50
MAX_PAGE_SIZE = 500

_EPOCH = datetime.min.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_CURSOR = re.compile(r"([0-9a-f]{1,15})-([0-9a-f]{1,15})")


class PageQuery(serializers.Serializer[Any]):
    cursor = serializers.CharField(required=False)
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=DEFAULT_PAGE_SIZE)

    def validate_cursor(self, cursor: str) -> tuple[datetime, int]:
        if parts := _CURSOR.fullmatch(cursor):
            since_epoch = int(parts[1], 16) * _MICROSECOND
            if since_epoch <= datetime.max - datetime.min:
                return _EPOCH + since_epoch, int(parts[2], 16)
        raise serializers.ValidationError("This is not a cursor. Follow the URL in `next` as it is.")


class KeysetPagination(BasePagination):
    """Pages by the field that the view names in `time_field`, and then by id."""

    next_url: str | None = None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = PageQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        field, limit = view.time_field, query.validated_data["limit"]
        if cursor := query.validated_data.get("cursor"):
            time, row_id = cursor
            # A range and an exception to it, as SQLite does not seek in an index by an OR.
            queryset = queryset.filter(**{f"{field}__lte": time}).exclude(**{field: time, "pk__gte": row_id})
        rows = list(queryset.order_by(f"-{field}", "-pk")[: limit + 1])
        if len(rows) > limit:
            last = rows[limit - 1]
            cursor = f"{(getattr(last, field) - _EPOCH) // _MICROSECOND:x}-{last.pk:x}"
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
