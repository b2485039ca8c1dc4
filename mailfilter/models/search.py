"""The search index, which migrations add over `SearchEntry.terms`.

PostgreSQL has a GIN index, which knows that terms are there but not where. On SQLite a trigger moves the
terms into `mailfilter_terms`, an FTS5 table that keeps their positions and no copy of them. Entries of 1.0.0
keep their terms and their own FTS5 table, `mailfilter_search`, until they are replaced.
"""

from collections.abc import Iterator, Sequence

from django.db import connection, models
from django.db.models import Q, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Concat
from django.db.models.lookups import Contains

from mailfilter.mail.search_terms import Phrase, terms_of_message

from .derived import derived_if_empty

IS_OLD = Q(search_entry__isnull=False, search_entry__subject=None)
"""Of a message: 1.0.0 made its entry."""

_INDEXED = "SELECT id FROM mailfilter_terms_docsize"
_GONE = f"{_INDEXED} WHERE id NOT IN (SELECT message_id FROM mailfilter_searchentry)"


@derived_if_empty("terms", lambda entry: terms_of_message(entry.message.original.parse()))
class SearchEntry(models.Model):
    message = models.OneToOneField("Message", models.CASCADE, primary_key=True, related_name="search_entry")
    sender = models.TextField(help_text="The name and address, folded.")
    recipients = models.TextField(null=True, help_text="To and Cc, folded.")  # noqa: DJ001
    subject = models.TextField(null=True, help_text="Folded. Null in an entry of 1.0.0.")  # noqa: DJ001
    terms = models.TextField(help_text="From `mail.search_terms`.")

    class Meta:
        verbose_name_plural = "search entries"

    def __str__(self) -> str:
        return f"Search entry of message {self.pk}"


def ids_with_any_term(terms: Sequence[str]) -> RawSQL:
    phrases = [Phrase((one,), is_open=False) for one in terms]
    return ids_matching(phrases, phrases, is_any=True)


def with_phrases(phrases: Sequence[Phrase], old_phrases: Sequence[Phrase]) -> Q:
    """The messages that have all `phrases` or, if 1.0.0 made their entries, all `old_phrases`."""
    found = Q(pk__in=ids_matching(phrases, old_phrases or phrases))
    if phrases == old_phrases and all(len(one.terms) == 1 for one in phrases):
        return found
    is_right = Q(search_entry__subject__isnull=False)
    if connection.vendor == "postgresql":
        is_right &= _holding(phrases)
    return (found if old_phrases else found | IS_OLD) & (is_right | IS_OLD & _holding(old_phrases))


def unindexed() -> models.QuerySet[SearchEntry]:
    """Entries whose terms are nowhere, as they came from a backup of SQLite, which leaves the index out."""
    entries = SearchEntry.objects.filter(terms="", subject__isnull=False)
    if connection.vendor == "sqlite":
        return entries.exclude(pk__in=RawSQL(_INDEXED, []))
    return entries


def terms_left_behind(at_once: int) -> Iterator[list[tuple[int, str]]]:
    """On SQLite: each deleted message's id and terms, in batches. Finding any reads the whole index once."""
    with connection.cursor() as cursor:
        if connection.vendor != "sqlite" or not cursor.execute(f"{_GONE} LIMIT 1").fetchone():
            return
        cursor.execute("DROP TABLE IF EXISTS temp.left_behind")
        # Not by INSERT, which would keep every writer at the turnstile while the index is read.
        cursor.execute(
            "CREATE TEMP TABLE left_behind AS SELECT doc AS id, group_concat(term, ' ') AS terms FROM ("
            f"SELECT doc, term FROM mailfilter_terms_places WHERE doc IN ({_GONE}) "
            f"UNION ALL SELECT id, '' FROM ({_GONE})) GROUP BY doc"
        )
        cursor.execute("CREATE INDEX temp.left_behind_by_id ON left_behind (id)")
        last = 0
        following = "SELECT id, terms FROM left_behind WHERE id > %s ORDER BY id LIMIT %s"
        while batch := cursor.execute(following, [last, at_once]).fetchall():
            yield batch
            last = batch[-1][0]
        cursor.execute("DROP TABLE left_behind")


def remove_terms(left_behind: Sequence[tuple[int, str]]) -> None:
    """SQLite before 3.43 must be told a row's terms, and told only once."""
    with connection.cursor() as cursor:
        cursor.executemany(
            "INSERT INTO mailfilter_terms (mailfilter_terms, rowid, terms) "
            f"SELECT 'delete', id, %s FROM ({_GONE} AND id = %s)",
            [(terms, message_id) for message_id, terms in left_behind],
        )


def empty_old_index() -> None:
    """Once no entry of 1.0.0 is left, as FTS5 gives back the space of deleted rows only while it grows."""
    if connection.vendor == "sqlite":
        connection.cursor().execute(
            "INSERT INTO mailfilter_search (mailfilter_search) SELECT 'delete-all' "
            "WHERE NOT EXISTS (SELECT 1 FROM mailfilter_searchentry WHERE subject IS NULL)"
        )


def _holding(phrases: Sequence[Phrase]) -> Q:
    terms = Concat("search_entry__terms", Value(" "), output_field=models.TextField())
    return Q(*(Contains(terms, str(one)) for one in phrases))


def ids_matching(phrases: Sequence[Phrase], old_phrases: Sequence[Phrase], is_any: bool = False) -> RawSQL:
    if connection.vendor == "postgresql":
        return RawSQL(
            "SELECT message_id FROM mailfilter_searchentry "
            "WHERE array_to_tsvector(string_to_array(ltrim(terms), ' ')) @@ %s::tsquery",
            [" | ".join(dict.fromkeys(_tsquery(wanted, is_any) for wanted in (phrases, old_phrases)))],
        )
    return RawSQL(
        "SELECT rowid FROM mailfilter_terms WHERE mailfilter_terms MATCH %s "
        "UNION ALL SELECT rowid FROM mailfilter_search WHERE mailfilter_search MATCH %s",
        [_fts5_query(phrases, is_any), _fts5_query(_apart(old_phrases), is_any)],
    )


def _tsquery(phrases: Sequence[Phrase], is_any: bool) -> str:
    words = (f"'{one.terms[0]}'" + ":*" * one.is_open for one in _apart(phrases))
    return (" | " if is_any else " & ").join(words)


def _fts5_query(phrases: Sequence[Phrase], is_any: bool) -> str:
    quoted = ('"' + " ".join(one.terms) + '"' + "*" * one.is_open for one in dict.fromkeys(phrases))
    return (" OR " if is_any else " AND ").join(quoted)


def _apart(phrases: Sequence[Phrase]) -> list[Phrase]:
    """Each term by itself, for an index without positions."""
    words = (
        Phrase((term,), one.is_open and number == len(one.terms))
        for one in phrases
        for number, term in enumerate(one.terms, 1)
    )
    return list(dict.fromkeys(words))
