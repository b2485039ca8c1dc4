"""The search index. A migration adds FTS5 on SQLite, or a GIN index on PostgreSQL, over `terms`."""

from collections.abc import Sequence

from django.db import connection, models
from django.db.models.expressions import RawSQL


class SearchEntry(models.Model):
    message = models.OneToOneField("Message", models.CASCADE, primary_key=True, related_name="search_entry")
    sender = models.TextField(help_text="The name and address, folded.")
    terms = models.TextField(help_text="From `mail.search_terms`.")

    class Meta:
        verbose_name_plural = "search entries"

    def __str__(self) -> str:
        return f"Search entry of message {self.pk}"


def ids_with_terms(prefixes: Sequence[str]) -> RawSQL:
    """A subquery for the messages that have a term beginning with each prefix. These hold no quotes."""
    return _matching(
        " & ".join(f"'{one}':*" for one in prefixes), " AND ".join(f'"{one}"*' for one in prefixes)
    )


def ids_with_any_term(terms: Sequence[str]) -> RawSQL:
    return _matching(" | ".join(f"'{one}'" for one in terms), " OR ".join(f'"{one}"' for one in terms))


def _matching(on_postgresql: str, on_sqlite: str) -> RawSQL:
    if connection.vendor == "postgresql":
        return RawSQL(
            "SELECT message_id FROM mailfilter_searchentry "
            "WHERE array_to_tsvector(string_to_array(ltrim(terms), ' ')) @@ %s::tsquery",
            [on_postgresql],
        )
    return RawSQL("SELECT rowid FROM mailfilter_search WHERE mailfilter_search MATCH %s", [on_sqlite])
