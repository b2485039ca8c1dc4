"""The state of the user's model."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.triage.status import ModelStatus, model_status

from .authentication import owner_of


class ModelStatusSerializer(serializers.Serializer[ModelStatus]):
    version = serializers.IntegerField(help_text="Rises whenever the model learns or unlearns.")
    pending_feedback = serializers.IntegerField(help_text="Feedback that the worker has yet to learn.")
    is_ready = serializers.BooleanField(help_text="False while too few labels keep every verdict unsure.")
    spam_labels = serializers.IntegerField()
    ham_labels = serializers.IntegerField()
    vocabulary_size = serializers.IntegerField()
    trained_at = serializers.DateTimeField(allow_null=True)
    is_rebuilding = serializers.BooleanField()


class ModelDetail(APIView):
    @extend_schema(summary="See how far learning has come", responses=ModelStatusSerializer)
    def get(self, request: Request) -> Response:
        return Response(ModelStatusSerializer(model_status(owner_of(request))).data)
