"""Doing one thing to many messages."""

from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.models import Action, Category, Door, Label, Place
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.deleting import delete_messages

from .actions import OutcomeSerializer, outcome_of
from .authentication import owner_of
from .inputs import MAX_ID
from .selecting import NOTICE_HELP, Destination, MessageFilter, matching, notice_on

MAX_IDS = 10_000
OPERATIONS = [
    "label",
    "unlabel",
    "move",
    "categorise",
    "unfile",
    "restore",
    "mark_read",
    "mark_unread",
    "delete",
]

_WITHOUT_ARGUMENT = {
    "unlabel": correcting.unlabel,
    "unfile": correcting.unfile,
    "restore": correcting.restore,
}


class BulkSerializer(Destination):
    operation = serializers.ChoiceField(OPERATIONS)
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID),
        max_length=MAX_IDS,
        required=False,
        help_text="Those that you do not have are skipped.",
    )
    filter = MessageFilter(required=False, help_text="In place of `ids`: all that such a list would show.")
    label = serializers.ChoiceField(Label.choices, required=False, help_text="For `label`.")  # type: ignore[assignment]
    category = serializers.ChoiceField(Category.choices, required=False, help_text="For `categorise`.")
    forget = serializers.BooleanField(
        required=False,
        allow_null=True,
        help_text="For `delete`: whether to unlearn what they taught. By default, only good mail is.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs = super().validate(attrs)
        operation = attrs["operation"]
        if ("ids" in attrs) == ("filter" in attrs):
            raise serializers.ValidationError({"ids": "Give either `ids` or `filter`."})
        if attrs.get("filter") == {}:
            raise serializers.ValidationError({"filter": "Give at least one condition."})
        if ("label" in attrs) != (operation == "label"):
            raise serializers.ValidationError({"label": "`label` needs this, and nothing else takes it."})
        if ("category" in attrs) != (operation == "categorise"):
            raise serializers.ValidationError(
                {"category": "`categorise` needs this, and nothing else takes it."}
            )
        if ("target" in attrs) != (operation == "move"):
            raise serializers.ValidationError(
                {"place": "`move` needs a place or a folder, and nothing else takes one."}
            )
        if attrs.get("forget") and operation != "delete":
            raise serializers.ValidationError({"forget": "Only `delete` takes this."})
        return attrs


class BulkOutcomeSerializer(OutcomeSerializer):
    search_notice = serializers.CharField(required=False, help_text=NOTICE_HELP)
    skipped_ids = serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        help_text="Those of `ids` that you do not have, or that cannot take it. Left out if none.",
    )


class Bulk(APIView):
    @extend_schema(
        summary="Change many messages", request=BulkSerializer, responses={202: BulkOutcomeSerializer}
    )
    def post(self, request: Request) -> Response:
        """Marking leaves no action to undo, and `delete` is for good: a `move` to `trash` can be undone."""
        owner, asked = owner_of(request), BulkSerializer.from_body(request)
        selection = asked["ids"] if "ids" in asked else matching(owner, asked["filter"])
        notice = notice_on(asked.get("filter", {}).get("q", ""))
        notes = {"skipped_ids": skipped} if "ids" in asked and (skipped := _skipped(owner, asked)) else notice
        match asked["operation"]:
            case "delete":
                count = delete_messages(owner, selection, forget=asked.get("forget"))
            case "mark_read" | "mark_unread" as operation:
                count = correcting.mark_read(owner, selection, operation == "mark_read")
            case _:
                return Response({**outcome_of(_correct(owner, selection, asked)), **notes}, status=202)
        return Response({"message_count": count, "action": None, **notes}, status=202)


def _skipped(owner: User, asked: dict[str, Any]) -> list[int]:
    taken = owner.messages.filter(pk__among=asked["ids"])
    if asked["operation"] in ("label", "categorise") or asked.get("target") == Place.SPAM:
        taken = taken.filter(is_sent=False)
    return sorted(set(asked["ids"]) - set(taken.values_list("pk", flat=True)))


def _correct(owner: User, selection: correcting.Selection, asked: dict[str, Any]) -> Action | None:
    if asked["operation"] == "label":
        return correcting.label(owner, selection, asked["label"], Door.API)
    if asked["operation"] == "move":
        return correcting.move(owner, selection, asked["target"], Door.API)
    if asked["operation"] == "categorise":
        return correcting.categorise(owner, selection, asked["category"], Door.API)
    return _WITHOUT_ARGUMENT[asked["operation"]](owner, selection, Door.API)
