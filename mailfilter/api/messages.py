"""Storing, listing and reading messages."""

from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.mail.parsed import Attachment, Correspondent, ParsedMessage
from mailfilter.models import Door, Label, Message
from mailfilter.triage.reading import open_message, read
from mailfilter.triage.receiving import Arrival, receive_all

from .authentication import owner_of
from .bodies import RAW_MESSAGE, raw_message


class LabelField(serializers.ChoiceField):
    def to_representation(self, value: str) -> str | None:  # type: ignore[override]
        return value or None


class CorrespondentSerializer(serializers.Serializer[Correspondent]):
    name = serializers.CharField()
    address = serializers.CharField()


class AttachmentSerializer(serializers.Serializer[Attachment]):
    name = serializers.CharField()
    content_type = serializers.CharField()
    size = serializers.SerializerMethodField(help_text="In bytes, decoded.")

    def get_size(self, attachment: Attachment) -> int:
        return len(attachment.content)


class MessageSummarySerializer(serializers.ModelSerializer[Message]):
    label = LabelField(  # type: ignore[assignment]
        Label.choices, allow_null=True, read_only=True, help_text="What the user says that it is."
    )
    spam_probability = serializers.FloatField(read_only=True)
    is_sample = serializers.BooleanField(read_only=True, help_text="It is part of the sample mail.")

    class Meta:
        model = Message
        fields = read_only_fields = [
            *("id", "subject", "from_name", "from_address", "date", "received_at", "snippet"),
            *("verdict", "label", "spam_probability", "log_odds", "arrival_verdict", "arrival_log_odds"),
            *("place", "is_read", "size", "has_attachments", "partly_read", "is_sample"),
        ]
        extra_kwargs = {
            "verdict": {"help_text": "What the filter said when it last judged the message."},
            "size": {"help_text": "Of the original, in bytes."},
            "partly_read": {"help_text": "It is damaged, and some of it could not be read."},
        }


class MessageSerializer(MessageSummarySerializer):
    to = CorrespondentSerializer(source="parsed.to", many=True, read_only=True)
    cc = CorrespondentSerializer(source="parsed.cc", many=True, read_only=True)
    text = serializers.CharField(
        source="parsed.text", read_only=True, help_text="The plain text, or else the text of the HTML."
    )
    attachments = AttachmentSerializer(source="parsed.attachments", many=True, read_only=True)

    class Meta(MessageSummarySerializer.Meta):
        fields = [*MessageSummarySerializer.Meta.fields, "to", "cc", "text", "attachments"]


def own_message(request: Request, message_id: int) -> Message:
    """Another user's message is not found, just as one that does not exist."""
    return Message.objects.get(owner=owner_of(request), pk=message_id)


def in_full(message: Message, parsed: ParsedMessage) -> dict[str, Any]:
    message.parsed = parsed  # type: ignore[attr-defined]
    return MessageSerializer(message).data


@extend_schema_view(get=extend_schema(summary="List messages, newest first"))
class MessageList(generics.ListAPIView[Message]):
    serializer_class = MessageSummarySerializer
    time_field = "received_at"

    def get_queryset(self) -> QuerySet[Message]:
        return Message.objects.filter(owner_id=self.request.user.pk)

    @extend_schema(
        summary="Judge and store a message",
        request=RAW_MESSAGE,
        responses={
            201: OpenApiResponse(MessageSerializer, "Stored."),
            200: OpenApiResponse(MessageSerializer, "The same bytes were there already."),
        },
    )
    def post(self, request: Request) -> Response:
        mail = read(raw_message(request))
        [receipt] = receive_all(owner_of(request), [Arrival(mail)], Door.API)
        return Response(
            in_full(receipt.message, mail.parsed),
            status=201 if receipt.is_new else 200,
            headers={"Location": reverse("api:message", args=[receipt.message.pk])},
        )


class MessageDetail(APIView):
    @extend_schema(summary="Get a message with its text", responses=MessageSerializer)
    def get(self, request: Request, message_id: int) -> Response:
        """This does not mark it as read."""
        message = own_message(request, message_id)
        return Response(in_full(message, open_message(message)))
