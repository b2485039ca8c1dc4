"""`field__among=values`: `__in` for lists of any length, sent as one parameter."""

import json
from collections.abc import Iterable
from typing import Any

from django.db.models import Field, ForeignObject, Lookup


@Field.register_lookup
@ForeignObject.register_lookup
class Among(Lookup):
    lookup_name = "among"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, params = self.process_lhs(compiler, connection)
        condition, values = among(column, self.rhs, connection.vendor)
        return condition, (*params, values)


def among(column: str, values: Iterable[Any], vendor: str) -> tuple[str, str | list[Any]]:
    """The condition in plain SQL, and its one parameter."""
    if vendor == "postgresql":
        return f"{column} = ANY(%s)", list(values)
    return f"{column} IN (SELECT value FROM json_each(%s))", json.dumps(list(values))
