"""Fields that several replies share."""

from typing import Any

from rest_framework import serializers


class ChoiceOrNull(serializers.ChoiceField):
    """A choice that is stored as empty text where there is none."""

    def __init__(self, choices: Any, **kwargs: Any) -> None:
        super().__init__(choices, allow_null=True, read_only=True, **kwargs)

    def to_representation(self, value: str) -> str | None:  # type: ignore[override]
        return value or None
