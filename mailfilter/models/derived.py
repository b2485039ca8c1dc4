"""Attributes whose column is left empty where the value can be had from other rows."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import Model
from django.db.models.query_utils import DeferredAttribute

Row = TypeVar("Row", bound=Model)


def derived_if_empty(name: str, derive: Callable[[Any], str]) -> Callable[[type[Row]], type[Row]]:
    """A model's decorator. Queries still see the empty column."""

    class Attribute(DeferredAttribute):
        def __get__(self, row: Any, cls: Any = None) -> Any:
            stored = super().__get__(row, cls)
            return derive(row) if stored == "" and not row._state.adding else stored

        def __set__(self, row: Model, value: str) -> None:
            row.__dict__[name] = value

    def decorate(model: type[Row]) -> type[Row]:
        setattr(model, name, Attribute(getattr(model, name).field))
        return model

    return decorate
