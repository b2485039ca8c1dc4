"""The user's labelled messages that are most like one."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.triage.classifier.likeness import LEAST_LIKENESS, MOST_SHOWN, Similar, similar_messages

from .messages import MessageListSerializer, MessageSummarySerializer, own_message
from .pagination import ListReply, list_reply


class SimilarSerializer(serializers.Serializer[Similar]):
    likeness = serializers.FloatField(help_text=f"From {LEAST_LIKENESS} to 1, which is the same words.")
    message = MessageSummarySerializer()

    class Meta:
        list_serializer_class = MessageListSerializer


class SimilarListSerializer(ListReply):
    results = SimilarSerializer(many=True, help_text=f"Up to {MOST_SHOWN}, the most alike first.")


class SimilarMessages(APIView):
    @extend_schema(summary="List your labelled messages most like one", responses=SimilarListSerializer)
    def get(self, request: Request, message_id: int) -> Response:
        """It is empty where none is really alike. They take no part in the score."""
        found = similar_messages(own_message(request, message_id))
        return list_reply(request, SimilarListSerializer({"results": found}).data)
