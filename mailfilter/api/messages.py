"""Storing, listing, reading, changing and deleting messages."""

from typing import Any, cast

from django.db.models import QuerySet
from django.urls import reverse
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.mail.parsed import Attachment, Correspondent, ParsedMessage
from mailfilter.models import Category, Direction, Door, Label, Message, Place, RemoteCopy
from mailfilter.triage.classifier.reading import open_message, read
from mailfilter.triage.core.errors import OverQuota
from mailfilter.triage.mailbox.amending import amend_message
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.ordering import MOST_DOUBTFUL_FIRST, NEWEST_FIRST
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from mailfilter.triage.mailbox.snoozing import check_time
from mailfilter.triage.mailbox.verdict_log import Envelope, log_over_quota

from .authentication import owned, owner_of
from .bodies import RAW_MESSAGE, raw_message
from .fields import CheckSerializer, ChoiceOrNull, OfferField
from .inputs import Input, blaming
from .pagination import KeysetPagination
from .rule_routes import ArrivalRuleSerializer
from .selecting import NOTICE_HELP, Destination, MessageFilter, matching, notice_on

_ORDERS = {"newest": NEWEST_FIRST, "doubtful": MOST_DOUBTFUL_FIRST}


class MessageQuery(MessageFilter):
    order = serializers.ChoiceField(
        list(_ORDERS), default="newest", help_text="`doubtful` begins with the log-odds nearest to 0."
    )


class StoringQuery(Input):
    place = serializers.ChoiceField(
        [Place.SENT.value], required=False, help_text="For mail that the user sent, which is not judged."
    )


class MessageChangeSerializer(Destination):
    is_read = serializers.BooleanField(required=False)
    category = serializers.ChoiceField(
        Category.choices, required=False, help_text="The filter learns from it."
    )
    is_starred = serializers.BooleanField(required=False)
    snoozed_until = serializers.DateTimeField(
        required=False, allow_null=True, help_text="It waits in Archive until then. Null brings it back now."
    )


class DeletionQuery(Input):
    forget = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="Whether to unlearn what it taught. By default good mail is unlearned, and spam is not.",
    )


class CorrespondentSerializer(serializers.Serializer[Correspondent]):
    name = serializers.CharField()
    address = serializers.CharField()


class AttachmentSerializer(serializers.Serializer[Attachment]):
    name = serializers.CharField()
    content_type = serializers.CharField()
    size = serializers.SerializerMethodField(help_text="In bytes, decoded.")

    def get_size(self, attachment: Attachment) -> int:
        return len(attachment.content)


def _accounts_of(messages: list[Message]) -> dict[int | None, int]:
    copies = RemoteCopy.objects.filter(message__in=messages).order_by("-pk")
    return dict(copies.values_list("message_id", "remote_folder__account_id"))


class MessageListSerializer(serializers.ListSerializer[Any]):
    """A page of messages, or of rows that each have one."""

    def to_representation(self, data: Any) -> Any:
        """One query finds the accounts of a whole page."""
        rows = list(data)
        messages = [row if isinstance(row, Message) else row.message for row in rows]
        cast(dict[str, Any], self.context)["accounts"] = _accounts_of(list(filter(None, messages)))
        return super().to_representation(rows)


class MessageSummarySerializer(serializers.ModelSerializer[Message]):
    label = ChoiceOrNull(Label.choices, help_text="What the user says that it is.")  # type: ignore[assignment]
    category = ChoiceOrNull(Category.choices, help_text="Null only for sent mail.")
    category_label = ChoiceOrNull(Category.choices, help_text="The category that the user gave it.")
    gmail_category = ChoiceOrNull(Category.choices, help_text="The one that came with a Gmail Takeout.")
    arrival_rule = ArrivalRuleSerializer(
        read_only=True, allow_null=True, help_text="What decided on arrival."
    )
    spam_probability = serializers.FloatField(read_only=True)
    checks = CheckSerializer(source="findings", many=True, read_only=True)
    is_sample = serializers.BooleanField(read_only=True, help_text="It is part of the sample mail.")
    account = serializers.SerializerMethodField(help_text="The mail account in which it was first seen.")
    unsubscribe = OfferField()

    class Meta:
        model = Message
        list_serializer_class = MessageListSerializer
        fields = read_only_fields = [
            *("id", "subject", "from_name", "from_address", "date", "received_at", "snippet"),
            *("verdict", "label", "spam_probability", "log_odds", "arrival_verdict", "arrival_log_odds"),
            *(
                "place",
                "is_read",
                "is_starred",
                "snoozed_until",
                "size",
                "has_attachments",
                "partly_read",
                "is_sample",
            ),
            *("folder", "suggested_folder", "rule", "arrival_rule", "checks", "is_first_time_sender"),
            *("is_sent", "message_id", "conversation", "reply_to", "account", "unsubscribe"),
            *("category", "category_label", "gmail_category"),
        ]
        extra_kwargs = {
            "verdict": {"help_text": "What the filter said when it last judged the message."},
            "size": {"help_text": "Of the original, in bytes."},
            "partly_read": {"help_text": "It is damaged or very long, and some of it could not be read."},
        }

    def get_account(self, message: Message) -> int | None:
        accounts: dict[int | None, int] | None = self.context.get("accounts")
        accounts = _accounts_of([message]) if accounts is None else accounts
        return accounts.get(message.pk)


class MessageSerializer(MessageSummarySerializer):
    to = CorrespondentSerializer(source="parsed.to", many=True, read_only=True)
    cc = CorrespondentSerializer(source="parsed.cc", many=True, read_only=True)
    text = serializers.CharField(
        source="parsed.text", read_only=True, help_text="The plain text, or else the text of the HTML."
    )
    has_html = serializers.SerializerMethodField()
    attachments = AttachmentSerializer(source="parsed.attachments", many=True, read_only=True)

    class Meta(MessageSummarySerializer.Meta):
        fields = [*MessageSummarySerializer.Meta.fields, "to", "cc", "text", "has_html", "attachments"]

    def get_has_html(self, message: Any) -> bool:
        return bool(message.parsed.html)


def own_message(request: Request, message_id: int) -> Message:
    return owned(request, Message, message_id)


def in_full(message: Message, parsed: ParsedMessage, *, is_just_posted: bool = False) -> dict[str, Any]:
    message.parsed = parsed  # type: ignore[attr-defined]
    return MessageSerializer(message, context={"accounts": {}} if is_just_posted else {}).data


class MessagePagination(KeysetPagination):
    def get_paginated_response(self, data: Any) -> Response:
        response = super().get_paginated_response(data)
        response.data |= notice_on(self.request.query_params.get("q", ""))
        return response

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        page["properties"]["search_notice"] = {"type": "string", "description": NOTICE_HELP}
        return page


@extend_schema_view(get=extend_schema(summary="List or search messages", parameters=[MessageQuery]))
class MessageList(generics.ListAPIView[Message]):
    serializer_class = MessageSummarySerializer
    pagination_class = MessagePagination

    def get_queryset(self) -> QuerySet[Message]:
        query = MessageQuery.from_query(self.request)
        self.order = _ORDERS[query["order"]]
        return matching(owner_of(self.request), query)

    @extend_schema(
        summary="Judge and store a message",
        parameters=[StoringQuery],
        request=RAW_MESSAGE,
        responses={
            201: OpenApiResponse(MessageSerializer, "Stored."),
            200: OpenApiResponse(MessageSerializer, "The same bytes were there already."),
        },
    )
    def post(self, request: Request) -> Response:
        direction = Direction.SENT if StoringQuery.from_query(request) else Direction.RECEIVED
        mail = read(raw_message(request))
        try:
            [receipt] = receive_all(owner_of(request), [Arrival(mail, direction=direction)], Door.API)
        except OverQuota:
            if direction == Direction.RECEIVED:
                log_over_quota(owner_of(request), Door.API, Envelope(), mail.parsed)
            raise
        return Response(
            in_full(receipt.message, mail.parsed, is_just_posted=receipt.is_new),
            status=201 if receipt.is_new else 200,
            headers={"Location": reverse("api:message", args=[receipt.message.pk])},
        )


class MessageDetail(APIView):
    @extend_schema(summary="Get a message with its text", responses=MessageSerializer)
    def get(self, request: Request, message_id: int) -> Response:
        """This does not mark it as read."""
        message = own_message(request, message_id)
        return Response(in_full(message, open_message(message)))

    @extend_schema(
        summary="Move, snooze, star or mark a message",
        request=MessageChangeSerializer,
        responses=MessageSummarySerializer,
    )
    def patch(self, request: Request, message_id: int) -> Response:
        """A move teaches what it does in the inbox: to Spam, that it is spam; to a folder, that it is ham."""
        message, changes = own_message(request, message_id), MessageChangeSerializer.from_body(request)
        if until := changes.get("snoozed_until"):
            with blaming("snoozed_until"):
                check_time(until)
        amend_message(owner_of(request), message.pk, Door.API, **changes)
        message.refresh_from_db()
        return Response(MessageSummarySerializer(message).data)

    @extend_schema(summary="Delete a message for good", parameters=[DeletionQuery], responses={204: None})
    def delete(self, request: Request, message_id: int) -> Response:
        message = own_message(request, message_id)
        delete_messages(owner_of(request), [message.pk], **DeletionQuery.from_query(request))
        return Response(status=204)
