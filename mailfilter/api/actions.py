"""The history of what was done to mail, and Undo."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.models import Action, ActionKind, Category, Door, Label, Place
from mailfilter.triage.mailbox.listing import dismiss
from mailfilter.triage.mailbox.undoing import undo

from .authentication import owned, owner_of
from .errors import refusal
from .fields import ChoiceOrNull
from .inputs import Input


class ActionSerializer(serializers.ModelSerializer[Action]):
    label = ChoiceOrNull(Label.choices)  # type: ignore[assignment]
    place = ChoiceOrNull(Place.choices)
    category = ChoiceOrNull(Category.choices)

    class Meta:
        model = Action
        fields = read_only_fields = [
            *("id", "kind", "label", "place", "folder", "category", "message_count", "door"),
            *("created_at", "undone_at", "overruled_count", "dismissed_at"),
        ]
        extra_kwargs = {
            "kind": {
                "help_text": "`rejudge` is a move that the worker made after learning. "
                "Its `place` is null if it judged all mail again."
            },
            "message_count": {"help_text": "`messages/?action=ID` lists those that are still here."},
        }


class OutcomeSerializer(serializers.Serializer[Any]):
    message_count = serializers.IntegerField(help_text="How many messages changed.")
    action = ActionSerializer(allow_null=True, help_text="Null where there is nothing to undo.")


class ActionQuery(Input):
    kind = serializers.ChoiceField(ActionKind.choices, required=False)


def outcome_of(action: Action | None) -> dict[str, Any]:
    return OutcomeSerializer({"message_count": action.message_count if action else 0, "action": action}).data


@extend_schema_view(get=extend_schema(summary="List what was done to your mail", parameters=[ActionQuery]))
class ActionList(generics.ListAPIView[Action]):
    serializer_class = ActionSerializer

    def get_queryset(self) -> QuerySet[Action]:
        return Action.objects.filter(owner=owner_of(self.request), **ActionQuery.from_query(self.request))


class ActionDetail(APIView):
    @extend_schema(summary="Get an action", responses=ActionSerializer)
    def get(self, request: Request, action_id: int) -> Response:
        return Response(ActionSerializer(owned(request, Action, action_id)).data)


class ActionUndo(APIView):
    @extend_schema(summary="Undo an action", request=None, responses={202: ActionSerializer})
    def post(self, request: Request, action_id: int) -> Response:
        """What has been changed again since stays, and `overruled_count` says how much that is."""
        undo(owned(request, Action, action_id), Door.API)
        return Response(ActionSerializer(owned(request, Action, action_id)).data, status=202)


class ActionDismissal(APIView):
    @extend_schema(
        summary="Close the news of an automatic move",
        request=None,
        responses={200: ActionSerializer, 409: refusal("The worker did not make this move.")},
    )
    def post(self, request: Request, action_id: int) -> Response:
        """The news of earlier ones is closed with it."""
        action = owned(request, Action, action_id)
        dismiss(action)
        action.refresh_from_db()
        return Response(ActionSerializer(action).data)
