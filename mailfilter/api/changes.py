"""The feed by which a client keeps its copy of the lists."""

import re
import time
from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.triage.mailbox.change_feed import changes_since, fingerprint, last_change, present_position
from mailfilter.triage.mailbox.listing import unread_counts
from mailfilter.triage.mailbox.ordering import BadCursor, read_cursor, write_cursor
from mailfilter.triage.mailbox.watching import TooManyWaiting, next_change

from .authentication import BearerAuthentication, owner_of
from .errors import refusal
from .folders import FolderSerializer
from .messages import MessageSummarySerializer
from .pagination import ListReply, PageQuery, list_reply
from .rule_routes import RuleSerializer

LONGEST_WAIT = 60
_CURSOR_KIND = "c"
_CURSOR = re.compile(
    r"(?P<position>[^._]+)(?:\.(?P<pruned>[0-9]{0,18}))?(?:_(?P<folders>\w{12})(?P<rules>\w{12}))?"
)
_NOW = "now"


class ChangesQuery(PageQuery):
    cursor = serializers.CharField(
        required=False, help_text=f"That of the last reply, or `{_NOW}` to skip all that has happened so far."
    )
    wait = serializers.IntegerField(
        min_value=0,
        default=0,
        help_text=f"If nothing has changed, the seconds to wait for a change. More counts as {LONGEST_WAIT}.",
    )


class ChangesSerializer(ListReply):
    changed = MessageSummarySerializer(many=True, help_text="New and changed messages, as they now are.")
    deleted = serializers.ListField(child=serializers.IntegerField(), help_text="Ids of deleted messages.")
    folders = FolderSerializer(many=True, allow_null=True, help_text="All of them, or null if none changed.")
    rules = RuleSerializer(many=True, allow_null=True, help_text="All of yours, or null if none changed.")
    cursor = serializers.CharField(help_text="Keep it, and send it next time.")
    has_more = serializers.BooleanField(help_text="Ask again at once.")


class ChangeFeed(APIView):
    @extend_schema(
        summary="Get what changed since a cursor",
        parameters=[ChangesQuery],
        responses={
            200: ChangesSerializer,
            410: refusal("The cursor is too old. Start again without one."),
            429: refusal("Too many clients are waiting."),
        },
    )
    def get(self, request: Request) -> Response:
        """Without a cursor it begins with all mail. A new score with the same verdict is no change."""
        owner, query = owner_of(request), ChangesQuery.from_query(request)
        deadline = time.monotonic() + min(query["wait"], LONGEST_WAIT)
        seen = last_change(owner)
        feed = _feed(owner, query.get("cursor", f"{_CURSOR_KIND}0-0"), query["limit"])
        try:
            while _is_empty(feed) and (left := deadline - time.monotonic()) > 0:
                with next_change(owner.pk, seen, left) as has_come:
                    if has_come:
                        # The token may have been revoked meanwhile.
                        BearerAuthentication().authenticate(request)
                        seen = last_change(owner)
                        feed = _feed(owner, feed["cursor"], query["limit"])
        except TooManyWaiting:
            raise Throttled(10, "Too many clients are waiting.") from None
        return list_reply(request, feed)


def _feed(owner: User, cursor: str, limit: int) -> dict[str, Any]:
    if not (had := _CURSOR.fullmatch(cursor)):
        raise BadCursor
    is_now = cursor == _NOW
    position = present_position(owner) if is_now else read_cursor(_CURSOR_KIND, had["position"])
    changes = changes_since(owner, position, limit, int(had["pruned"] or 0))
    folders = fingerprint(owner.folders.all(), "name")
    rules = fingerprint(owner.rules.all(), "effect", "scope", "value", "folder")
    has_folders, has_rules = is_now or had["folders"] == folders, is_now or had["rules"] == rules
    pruned = f".{changes.pruned_change}" if changes.pruned_change else ""
    feed = {
        "changed": changes.changed,
        "deleted": changes.deleted,
        "folders": None if has_folders else owner.folders.all(),
        "rules": None if has_rules else owner.rules.order_by("-pk"),
        "cursor": f"{write_cursor(_CURSOR_KIND, *changes.position)}{pruned}_{folders}{rules}",
        "has_more": changes.has_more,
    }
    # A copy, so that a waiting request does not keep the serializer in memory.
    return dict(ChangesSerializer(feed, context={"unread": {} if has_folders else unread_counts(owner)}).data)


def _is_empty(feed: dict[str, Any]) -> bool:
    return not (feed["changed"] or feed["deleted"]) and feed["folders"] is None and feed["rules"] is None
