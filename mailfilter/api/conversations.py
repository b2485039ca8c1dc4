"""Mail as a list of conversations."""

from itertools import islice

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from mailfilter.models import Category, Folder, Place
from mailfilter.triage.mailbox.conversations import ConversationSummary, conversations_in
from mailfilter.triage.mailbox.ordering import NEWEST_FIRST

from .authentication import owner_of
from .inputs import OwnId
from .messages import MessageListSerializer, MessageSummarySerializer
from .pagination import ListReply, PageQuery, list_reply


class ConversationQuery(PageQuery):
    place = serializers.ChoiceField(Place.choices, required=False)
    folder = OwnId(Folder, required=False)
    category = serializers.ChoiceField(Category.choices, required=False)


class ConversationSerializer(serializers.Serializer[ConversationSummary]):
    conversation = serializers.CharField(
        source="message.conversation", help_text="For `messages/?conversation=`. Empty if the mail has no id."
    )
    latest = MessageSummarySerializer(source="message", help_text="Its newest message in this list.")
    message_count = serializers.IntegerField()
    unread_count = serializers.IntegerField()

    class Meta:
        list_serializer_class = MessageListSerializer


class ConversationPageSerializer(ListReply):
    results = ConversationSerializer(many=True)
    next = serializers.URLField(allow_null=True, help_text="The URL of the next page, or null on the last.")


class ConversationList(APIView):
    @extend_schema(
        summary="List conversations", parameters=[ConversationQuery], responses=ConversationPageSerializer
    )
    def get(self, request: Request) -> Response:
        """Mail in Spam and Trash is left out, unless `place` names it."""
        where = ConversationQuery.from_query(request)
        limit, cursor = where.pop("limit"), where.pop("cursor", None)
        if "folder" in where:
            where["folder"] = where["folder"].pk
        after = NEWEST_FIRST.parse(cursor) if cursor else None
        rows = list(islice(conversations_in(owner_of(request).pk, where, after), limit + 1))
        following = None
        if len(rows) > limit:
            cursor = NEWEST_FIRST.cursor(rows[limit - 1].message)
            following = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
        return list_reply(
            request, ConversationPageSerializer({"results": rows[:limit], "next": following}).data
        )
