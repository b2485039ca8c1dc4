from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")


def in_batches(rows: QuerySet[Row], size: int = 500) -> Iterator[list[Row]]:
    """The rows in order of id, with no cursor left open between batches, so the caller may write."""
    ordered = rows.order_by("pk")
    batch = list(ordered[:size])
    while batch:
        last = batch[-1].pk
        yield batch
        batch = list(ordered.filter(pk__gt=last)[:size]) if len(batch) == size else []


def deleting_rows(rows: QuerySet[Any], at_once: int) -> Iterator[None]:
    """It yields after each batch, as a job's steps do."""
    while ids := list(rows.order_by().values_list("pk", flat=True)[:at_once]):
        rows.model._default_manager.filter(pk__among=ids).delete()
        yield


def digests_in(*tables: QuerySet[Any]) -> list[str]:
    """Each once, in the order stored, so that a batch's rows lie together."""
    columns = (rows.order_by("pk").values_list("digest", flat=True) for rows in tables)
    return list(dict.fromkeys(chain.from_iterable(columns)))


def slices(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def by_size(sizes: Iterable[tuple[int, int]], most: int, most_bytes: int) -> Iterator[list[int]]:
    """From ids and their sizes, batches of ids. One that is larger than `most_bytes` goes alone."""
    batch: list[int] = []
    total = 0
    for row_id, size in sizes:
        if batch and (len(batch) == most or total + size > most_bytes):
            yield batch
            batch, total = [], 0
        batch.append(row_id)
        total += size
    if batch:
        yield batch
