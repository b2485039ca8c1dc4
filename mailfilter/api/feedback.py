"""Giving and withdrawing labels."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.models import Door, Label
from mailfilter.triage.mailbox import correcting

from .authentication import owner_of
from .messages import MessageSummarySerializer, own_message

_ACCEPTED = {
    202: OpenApiResponse(MessageSummarySerializer, "The message has moved; the worker will learn it.")
}


class FeedbackSerializer(serializers.Serializer[Any]):
    label = serializers.ChoiceField(  # type: ignore[assignment]
        Label.choices, error_messages={"invalid_choice": 'This must be "spam" or "ham".'}
    )


class MessageFeedback(APIView):
    @extend_schema(summary="Label a message as spam or ham", request=FeedbackSerializer, responses=_ACCEPTED)
    def put(self, request: Request, message_id: int) -> Response:
        """Giving the same label again teaches nothing more."""
        message = own_message(request, message_id)
        feedback = FeedbackSerializer(data=request.data)
        feedback.is_valid(raise_exception=True)
        correcting.label(owner_of(request), [message.pk], feedback.validated_data["label"], Door.API)
        message.refresh_from_db()
        return Response(MessageSummarySerializer(message).data, status=202)

    @extend_schema(summary="Withdraw a message's label", responses=_ACCEPTED)
    def delete(self, request: Request, message_id: int) -> Response:
        """The worker subtracts exactly what the label taught."""
        message = own_message(request, message_id)
        correcting.unlabel(owner_of(request), [message.pk], Door.API)
        message.refresh_from_db()
        return Response(MessageSummarySerializer(message).data, status=202)
