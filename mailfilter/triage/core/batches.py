from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)


def in_batches(rows: QuerySet[Row], size: int = 500) -> Iterator[list[Row]]:
    """The rows in order of id, with no cursor left open between batches, so the caller may write."""
    ordered = rows.order_by("pk")
    batch = list(ordered[:size])
    while batch:
        last = batch[-1].pk
        yield batch
        batch = list(ordered.filter(pk__gt=last)[:size]) if len(batch) == size else []
