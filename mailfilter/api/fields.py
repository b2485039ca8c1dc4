"""Parts that several replies share: choices, what the checks found, and how to leave a list."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from mailfilter.models import Message
from mailfilter.senders import Check, Finding
from mailfilter.triage.classifier.sentences import sentence_of
from mailfilter.triage.mailbox.unsubscribing import Offer, Offers


class ChoiceOrNull(serializers.ChoiceField):
    """A choice that is stored as empty text where there is none."""

    def __init__(self, choices: Any, **kwargs: Any) -> None:
        super().__init__(choices, allow_null=True, read_only=True, **kwargs)

    def to_representation(self, value: str) -> str | None:  # type: ignore[override]
        return value or None


def described(finding: Finding) -> dict[str, object]:
    return {"name": finding.check.value, "weight": finding.weight, "sentence": sentence_of(finding)}


class CheckSerializer(serializers.Serializer[Finding]):
    name = serializers.ChoiceField([check.value for check in Check], help_text="Its term is `check:NAME`.")
    weight = serializers.FloatField(help_text="In log-odds; positive is towards spam.")
    sentence = serializers.CharField(help_text="For people. It may quote the sender, so show it as text.")

    def to_representation(self, instance: Finding) -> dict[str, object]:
        return described(instance)


class OfferSerializer(serializers.Serializer[Offer]):
    url = serializers.CharField(help_text="The sender's page, or empty.")
    mailto = serializers.CharField(help_text="A `mailto:` link, or empty.")
    one_click = serializers.BooleanField(help_text="`POST messages/ID/unsubscribe/` can do it.")


@extend_schema_field(OfferSerializer)
class OfferField(serializers.Field[Message, Any, Any, Any]):
    """One serves a whole page, and so looks up the user's receiving server once."""

    _offers: Offers | None = None

    def __init__(self) -> None:
        help_text = "Null if it names no way to unsubscribe, and for spam."
        super().__init__(source="*", read_only=True, allow_null=True, help_text=help_text)

    def to_representation(self, message: Message) -> Any:
        self._offers = self._offers or Offers(message.owner_id)
        offer = self._offers.of(message)
        return offer and OfferSerializer(offer).data
