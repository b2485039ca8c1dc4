"""Which messages are meant, and where they are to go: said alike for lists, one message and many."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from rest_framework import serializers

from mailfilter.models import Action, Category, Folder, Label, Message, Place, Verdict
from mailfilter.triage.mailbox.conversations import linked_messages
from mailfilter.triage.mailbox.searching import search, search_notice

from .inputs import Flag, Input, OwnId, blaming

NO_LABEL = "none"
LABEL_FILTERS = [*Label.values, NO_LABEL]
NOTICE_HELP = "Names what in `q` looks like an operator and was taken as text. Left out if nothing does."

_COLUMNS = {"place", "folder", "verdict", "category", "is_read", "is_starred"}


class MessageFilter(Input):
    q = serializers.CharField(required=False, help_text="A search, as the inbox takes it.")
    place = serializers.ChoiceField(Place.choices, required=False)
    folder = OwnId(Folder, required=False)
    verdict = serializers.ChoiceField(Verdict.choices, required=False)
    category = serializers.ChoiceField(Category.choices, required=False)
    label = serializers.ChoiceField(LABEL_FILTERS, required=False)  # type: ignore[assignment]
    is_read = Flag(required=False)
    is_starred = Flag(required=False)
    conversation = serializers.CharField(required=False, help_text="As any message in it gives it.")
    action = OwnId(Action, required=False, help_text="Only the messages that this action changed.")


class Destination(Input):
    place = serializers.ChoiceField(
        Place.choices, required=False, help_text="Any but `unsure`. `sent` takes only sent mail."
    )
    folder = OwnId(Folder, required=False, allow_null=True, help_text="With this, `place` may be left out.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Joins the two as `target`."""
        place, folder = attrs.pop("place", None), attrs.get("folder")
        if place == Place.UNSURE:
            raise serializers.ValidationError({"place": "Only the filter puts mail there."})
        if folder and place not in (None, Place.FOLDER):
            raise serializers.ValidationError({"place": "Give a place or a folder, not both."})
        if not folder and (place == Place.FOLDER or (place is None and "folder" in attrs)):
            raise serializers.ValidationError({"folder": "Give a folder's id, or another place."})
        attrs.pop("folder", None)
        return attrs | {"target": folder or place} if folder or place else attrs


def matching(owner: User, wanted: dict[str, Any]) -> QuerySet[Message]:
    """The messages that pass every part of a checked `MessageFilter`."""
    with blaming("q"):
        messages = search(owner, wanted.get("q", ""))
    exact = {name: value for name, value in wanted.items() if name in _COLUMNS}
    if "verdict" in exact:
        exact["is_sent"] = False
    if label := wanted.get("label"):
        exact["label"] = "" if label == NO_LABEL else label
    if conversation := wanted.get("conversation"):
        exact["pk__in"] = linked_messages(owner.pk, {conversation}).values("pk")
    if action := wanted.get("action"):
        exact["steps__action"] = action
    return messages.filter(**exact)


def notice_on(query: str) -> dict[str, str]:
    """For the reply. Refusing an unknown operator would break clients of 1.0.0, which searched for it."""
    notice = search_notice(query)
    return {"search_notice": notice} if notice else {}
