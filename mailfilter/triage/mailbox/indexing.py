"""Writing search entries, and keeping the index true to the stored mail."""

import time
from collections.abc import Sequence

from django.core.cache import caches
from django.db import transaction

from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.search_terms import SEARCHED_RECIPIENTS, terms_of_message
from mailfilter.mail.tokens.folding import fold
from mailfilter.models import Original, SearchEntry
from mailfilter.models.search import empty_old_index, remove_terms, terms_left_behind, unindexed

from ..classifier.reading import open_message
from ..core.batches import in_batches
from ..core.jobs import Steps

BATCH = 100
_LONGEST_FIELD = 500
_REST_PER_SECOND, _LONGEST_REST = 500, 24 * 3600


def search_entry(message_id: int, parsed: ParsedMessage, terms: str = "") -> SearchEntry:
    recipients = (*parsed.to, *parsed.cc)[:SEARCHED_RECIPIENTS]
    return SearchEntry(
        message_id=message_id,
        sender=_person(parsed.from_name, parsed.from_address),
        recipients=",".join(_person(one.name, one.address).strip() for one in recipients),
        subject=fold(parsed.subject[:_LONGEST_FIELD]),
        # Never empty, which says that the terms have been moved to SQLite's index.
        terms=terms or terms_of_message(parsed) or " ",
    )


def parsed_if_stored(message_id: int) -> ParsedMessage:
    try:
        return open_message(message_id)
    except Original.DoesNotExist:  # deleted meanwhile
        return ParsedMessage()


@transaction.atomic
def replace_entries(entries: Sequence[SearchEntry]) -> None:
    """Only those of 1.0.0 and those that the index lacks. A message deleted meanwhile gets none."""
    outdated = SearchEntry.objects.filter(subject=None) | unindexed()
    chosen = outdated.filter(pk__among=[entry.pk for entry in entries]).select_for_update()
    ids = set(chosen.values_list("pk", flat=True))
    SearchEntry.objects.filter(pk__among=ids).delete()
    SearchEntry.objects.bulk_create(entry for entry in entries if entry.pk in ids)


def indexing_missing() -> Steps:
    """Read again the mail that a backup brought without its terms."""
    for batch in in_batches(unindexed().only("pk"), BATCH):
        entries = [search_entry(entry.pk, parsed_if_stored(entry.pk)) for entry in batch]
        replace_entries(entries)
        yield


def tidying_index() -> Steps:
    """Drop deleted mail's terms, and finish what an interrupted restore left. A large index rests longer."""
    if caches["process"].get("search-index-rests"):
        return
    started = time.process_time()
    for batch in terms_left_behind(BATCH):
        yield
        with transaction.atomic():
            remove_terms(batch)
    empty_old_index()
    yield from indexing_missing()
    rest = min(_REST_PER_SECOND * (time.process_time() - started), _LONGEST_REST)
    caches["process"].set("search-index-rests", True, int(rest))


def _person(name: str, address: str) -> str:
    return fold(f"{name[:_LONGEST_FIELD]} {address[:_LONGEST_FIELD]}")
