"""How a message's list can be left."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from mailfilter.models import Message
from mailfilter.triage.mailbox.unsubscribing import Offer, Offers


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
