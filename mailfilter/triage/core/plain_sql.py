"""For the queries that every delivery runs, which the ORM builds more slowly than they are answered."""

from collections.abc import Collection
from typing import Any

from django.db import connection

from mailfilter.models.lookups import among


def fetch(query: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        rows: list[tuple[Any, ...]] = cursor.fetchall()
    return rows


def fetch_among(query: str, *parameters: Any, column: str, values: Collection[Any]) -> list[tuple[Any, ...]]:
    """The query ends in its WHERE clause, to which one more condition is added."""
    if not values:
        return []
    condition, listed = among(column, values, connection.vendor)
    return fetch(f"{query} AND {condition}", *parameters, listed)
