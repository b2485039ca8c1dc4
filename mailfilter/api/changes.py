"""The feed by which a client keeps its copy of the lists."""

import re

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.triage.mailbox.change_feed import Changes, changes_since, present_position
from mailfilter.triage.mailbox.ordering import BadCursor, read_cursor, write_cursor

from .authentication import owner_of
from .errors import refusal
from .messages import MessageSummarySerializer
from .pagination import ListReply, PageQuery, list_reply

_CURSOR_KIND = "c"
_NOW = "now"


class ChangesQuery(PageQuery):
    cursor = serializers.CharField(
        required=False, help_text=f"That of the last reply, or `{_NOW}` to skip all that has happened so far."
    )


class ChangesSerializer(ListReply):
    changed = MessageSummarySerializer(many=True, help_text="New and changed messages, as they now are.")
    deleted = serializers.ListField(child=serializers.IntegerField(), help_text="Ids of deleted messages.")
    cursor = serializers.SerializerMethodField(help_text="Keep it, and send it next time.")
    has_more = serializers.BooleanField(help_text="Ask again at once.")

    def get_cursor(self, changes: Changes) -> str:
        cursor = write_cursor(_CURSOR_KIND, *changes.position)
        return f"{cursor}.{changes.pruned_change}" if changes.pruned_change else cursor


class ChangeFeed(APIView):
    @extend_schema(
        summary="Get what changed since a cursor",
        parameters=[ChangesQuery],
        responses={200: ChangesSerializer, 410: refusal("The cursor is too old. Start again without one.")},
    )
    def get(self, request: Request) -> Response:
        """Without a cursor it begins with all mail. A new score with the same verdict is no change."""
        owner, query = owner_of(request), ChangesQuery.from_query(request)
        cursor, _dot, pruned = query.get("cursor", f"{_CURSOR_KIND}0-0").partition(".")
        if not re.fullmatch("[0-9]{0,18}", pruned):
            raise BadCursor
        position = present_position(owner) if cursor == _NOW else read_cursor(_CURSOR_KIND, cursor)
        changes = changes_since(owner, position, query["limit"], int(pruned or 0))
        return list_reply(request, ChangesSerializer(changes).data)
