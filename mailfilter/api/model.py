"""The state of the user's model, and starting it afresh."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.triage.classifier.rebuilding import request_rebuild
from mailfilter.triage.classifier.resetting import reset_model
from mailfilter.triage.classifier.status import ModelStatus, model_status

from .authentication import owner_of
from .inputs import Input


class ModelStatusSerializer(serializers.Serializer[ModelStatus]):
    version = serializers.IntegerField(help_text="Rises whenever the model learns or unlearns.")
    pending_feedback = serializers.IntegerField(help_text="Feedback that the worker has yet to learn.")
    is_ready = serializers.BooleanField(help_text="False while too few labels keep every verdict unsure.")
    has_starter = serializers.BooleanField(
        help_text="The starter gives verdicts, however few your own labels."
    )
    has_colleagues = serializers.BooleanField(
        help_text="The shared model gives verdicts, however few your own labels."
    )
    spam_labels = serializers.IntegerField()
    ham_labels = serializers.IntegerField()
    vocabulary_size = serializers.IntegerField()
    trained_at = serializers.DateTimeField(allow_null=True)
    is_rebuilding = serializers.BooleanField()
    messages_to_change = serializers.IntegerField(
        help_text="About how many the worker has left of a large action, Undo, reset or folder deletion."
    )
    messages_to_judge = serializers.IntegerField(
        help_text="How many are left, while the worker judges all mail again after a large change."
    )


class ConfirmationSerializer(Input):
    confirm = serializers.BooleanField(help_text="Must be true.")

    def validate_confirm(self, confirm: bool) -> bool:
        if not confirm:
            raise serializers.ValidationError("This must be true.")
        return confirm


def _status(request: Request, status: int = 200) -> Response:
    return Response(ModelStatusSerializer(model_status(owner_of(request))).data, status)


class ModelDetail(APIView):
    @extend_schema(summary="See how far learning has come", responses=ModelStatusSerializer)
    def get(self, request: Request) -> Response:
        return _status(request)


class ModelReset(APIView):
    @extend_schema(
        summary="Forget every label", request=ConfirmationSerializer, responses=ModelStatusSerializer
    )
    def post(self, request: Request) -> Response:
        """This cannot be undone. The history goes too; mail, folders, rules and settings stay."""
        ConfirmationSerializer.from_body(request)
        reset_model(owner_of(request))
        return _status(request)


class ModelRebuild(APIView):
    @extend_schema(summary="Learn every lesson again", request=None, responses={202: ModelStatusSerializer})
    def post(self, request: Request) -> Response:
        request_rebuild(owner_of(request).pk)
        return _status(request, 202)
