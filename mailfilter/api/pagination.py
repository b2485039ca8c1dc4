from typing import Any

from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from mailfilter.triage.mailbox.ordering import LAST_MADE_FIRST

from .inputs import Input, unread_parameters

DEFAULT_PAGE_SIZE = 50
MAX_PAGE_SIZE = 500
_IGNORED_HELP = "The query parameters that this list does not know. Left out if there are none."


class PageQuery(Input):
    cursor = serializers.CharField(required=False)
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=DEFAULT_PAGE_SIZE)


class ListReply(serializers.Serializer[Any]):
    """Describes what `list_reply` adds, for a list that is not paged in the usual way."""

    ignored_parameters = serializers.ListField(
        child=serializers.CharField(), required=False, help_text=_IGNORED_HELP
    )


def list_reply(request: Request, body: dict[str, Any]) -> Response:
    """A misspelt filter widens a list, so the reply names it. Refusing it would break clients of 1.0.0."""
    ignored = unread_parameters(request)
    return Response({**body, "ignored_parameters": ignored} if ignored else body)


class KeysetPagination(BasePagination):
    """Pages in the view's `order`, or else with the last made first."""

    next_url: str | None = None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        self.request = request
        query = PageQuery.from_query(request)
        order, limit = getattr(view, "order", LAST_MADE_FIRST), query["limit"]
        position = order.parse(query["cursor"]) if "cursor" in query else None
        rows = list(order.following(queryset, position)[: limit + 1])
        if len(rows) > limit:
            cursor = order.cursor(rows[limit - 1])
            self.next_url = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return list_reply(self.request, {"results": data, "next": self.next_url})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        next_url = {
            "type": "string",
            "format": "uri",
            "nullable": True,
            "description": "The URL of the next page, or null on the last.",
        }
        ignored = {"type": "array", "items": {"type": "string"}, "description": _IGNORED_HELP}
        return {
            "type": "object",
            "required": ["results", "next"],
            "properties": {"results": schema, "next": next_url, "ignored_parameters": ignored},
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
