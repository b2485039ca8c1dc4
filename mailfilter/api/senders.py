"""Who sends the most, acting on all of one sender's mail, and unsubscribing."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from mailfilter.models import Door, Folder, Unsubscription
from mailfilter.triage.mailbox.ordering import read_cursor, write_cursor
from mailfilter.triage.mailbox.senders import OPERATIONS, ORDERS, SCOPES, Sender, act_on_sender, top_senders
from mailfilter.triage.mailbox.unsubscribing import unsubscribe

from .actions import OutcomeSerializer, outcome_of
from .authentication import owner_of
from .errors import refusal
from .fields import OfferSerializer
from .inputs import Input, OwnId, blaming
from .messages import own_message
from .pagination import ListReply, PageQuery, list_reply
from .rule_routes import RuleSerializer

_CURSOR_KIND = "s"


class SenderQuery(PageQuery):
    order = serializers.ChoiceField(ORDERS, default=ORDERS[0], help_text="The count to rank by.")


class SenderOperationSerializer(Input):
    scope = serializers.ChoiceField(SCOPES)
    value = serializers.CharField()
    operation = serializers.ChoiceField(OPERATIONS)
    folder = OwnId(Folder, required=False, help_text="Where to file.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if (attrs["operation"] == "file") != ("folder" in attrs):
            raise serializers.ValidationError({"folder": "Give a folder's id with `file`, and only then."})
        return attrs


class SenderSerializer(serializers.Serializer[Sender]):
    scope = serializers.ChoiceField(SCOPES, help_text="`list` is a list to which several addresses write.")
    value = serializers.CharField(help_text="The address, or the list's ID.")
    name = serializers.CharField()
    messages = serializers.IntegerField(help_text="In all lists but Spam.")
    unread = serializers.IntegerField()
    in_inbox = serializers.IntegerField()
    latest_message = serializers.IntegerField(source="latest.pk")
    latest_at = serializers.DateTimeField(source="latest.received_at")
    rules = RuleSerializer(many=True)
    unsubscribe = OfferSerializer(source="offer", allow_null=True, help_text="That of `latest_message`.")
    unsubscribed_at = serializers.DateTimeField(allow_null=True)


class SenderPageSerializer(ListReply):
    results = SenderSerializer(many=True)
    next = serializers.URLField(allow_null=True, help_text="The URL of the next page, or null on the last.")


class UnsubscriptionSerializer(serializers.Serializer[Unsubscription]):
    unsubscribed_at = serializers.DateTimeField(source="accepted_at")


class SenderList(APIView):
    @extend_schema(summary="List the top senders", parameters=[SenderQuery], responses=SenderPageSerializer)
    def get(self, request: Request) -> Response:
        query = SenderQuery.from_query(request)
        start = read_cursor(_CURSOR_KIND, query["cursor"])[0] if "cursor" in query else 0
        senders, has_more = top_senders(owner_of(request), query["order"], start, query["limit"])
        cursor = write_cursor(_CURSOR_KIND, start + query["limit"], 0)
        following = replace_query_param(request.build_absolute_uri(), "cursor", cursor) if has_more else None
        return list_reply(request, SenderPageSerializer({"results": senders, "next": following}).data)

    @extend_schema(
        summary="File, archive or block a sender's mail",
        request=SenderOperationSerializer,
        responses={202: OutcomeSerializer},
    )
    def post(self, request: Request) -> Response:
        """What is in the Inbox moves, for `block` to Trash. `file` and `block` also make a rule."""
        asked = SenderOperationSerializer.from_body(request)
        with blaming("value"):
            action = act_on_sender(owner_of(request), door=Door.API, **asked)
        return Response(outcome_of(action), status=202)


class MessageUnsubscription(APIView):
    @extend_schema(
        summary="Unsubscribe with one click",
        request=None,
        responses={
            200: UnsubscriptionSerializer,
            409: refusal("One click is not offered, it was not accepted, or it was tried too often."),
        },
    )
    def post(self, request: Request, message_id: int) -> Response:
        """Send this only when the user has asked for it. It cannot be undone."""
        return Response(UnsubscriptionSerializer(unsubscribe(own_message(request, message_id))).data)
