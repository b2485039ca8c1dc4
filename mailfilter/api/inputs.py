"""Checking what a request says, so that every bad value is a 400 that names its field."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Model
from django.http import QueryDict
from rest_framework import serializers
from rest_framework.fields import empty
from rest_framework.request import Request

from mailfilter.triage.core.errors import Refused

MAX_ID = 2**63 - 1


class Input(serializers.Serializer[Any]):
    """Refuses unknown fields in JSON: a misspelt filter must not widen what is changed."""

    @classmethod
    def from_query(cls, request: Request) -> dict[str, Any]:
        names = _names_read(request)
        names |= set(cls._declared_fields)
        return cls._checked(request, request.query_params)

    @classmethod
    def from_body(cls, request: Request) -> dict[str, Any]:
        return cls._checked(request, request.data or {})

    @classmethod
    def _checked(cls, request: Request, data: Any) -> dict[str, Any]:
        serializer = cls(data=data, context={"request": request})
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def to_internal_value(self, data: Any) -> Any:
        is_json = isinstance(data, dict) and not isinstance(data, QueryDict)
        if is_json and (unknown := sorted(data.keys() - self.fields.keys())):
            raise serializers.ValidationError(
                {name: [f"There is no field {name!r}."] for name in unknown[:10]}
            )
        return super().to_internal_value(data)


def unread_parameters(request: Request) -> list[str]:
    """The names in the query that no `Input` has asked for so far."""
    return sorted(request.query_params.keys() - _names_read(request))


def _names_read(request: Request) -> set[str]:
    names: set[str] = vars(request).setdefault("parameters_read", set())
    return names


class Flag(serializers.BooleanField):
    """Left out of a query it says nothing, where a form's missing checkbox would say false."""

    default_empty_html = empty


class OwnId(serializers.IntegerField):
    """The id of one of the user's rows, which it gives in its place."""

    def __init__(self, model: type[Model], **kwargs: Any) -> None:
        self.model = model
        super().__init__(**kwargs)

    def to_internal_value(self, data: Any) -> Any:
        rows = self.model._default_manager.filter(owner=self.context["request"].user)
        if row := rows.filter(pk=super().to_internal_value(data)).first():
            return row
        raise serializers.ValidationError(f"You have no {self.model._meta.verbose_name} with this id.")


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Report a use case's refusal as a fault of the field whose value it was given."""
    try:
        yield
    except Refused as refusal:
        raise serializers.ValidationError({field: [str(refusal)]}) from None
