"""Keyset paging, newest first: a page costs the same however deep it is, and new mail does not shift it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.core.exceptions import BadRequest
from django.db.models import QuerySet

from mailfilter.models import Message

PAGE_SIZE = 50
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

Key = tuple[datetime, int]


@dataclass(frozen=True, slots=True)
class Page:
    messages: list[Message]
    newer: str = ""
    older: str = ""
    """The cursors of the pages on either side; empty where there is none."""


def page_of(messages: QuerySet[Message], query: Mapping[str, object]) -> Page:
    """The page that `older` or `newer` in the query names. If that has emptied, the nearest."""
    newest_first = messages.order_by("-received_at", "-pk")
    if cursor := query.get("older"):
        rows = list(_older(newest_first, _parse(cursor))[:PAGE_SIZE])
        rows = rows or list(newest_first.reverse()[:PAGE_SIZE])[::-1]
    elif cursor := query.get("newer"):
        rows = list(_newer(newest_first.reverse(), _parse(cursor))[:PAGE_SIZE])[::-1]
        rows = rows if len(rows) == PAGE_SIZE else list(newest_first[:PAGE_SIZE])
    else:
        rows = list(newest_first[:PAGE_SIZE])
    if not rows:
        return Page([])
    first, last = (rows[0].received_at, rows[0].pk), (rows[-1].received_at, rows[-1].pk)
    return Page(
        rows,
        newer=_spell(first) if _newer(messages, first).exists() else "",
        older=_spell(last) if _older(messages, last).exists() else "",
    )


def _older(messages: QuerySet[Message], key: Key) -> QuerySet[Message]:
    return messages.filter(received_at__lte=key[0]).exclude(received_at=key[0], pk__gte=key[1])


def _newer(messages: QuerySet[Message], key: Key) -> QuerySet[Message]:
    return messages.filter(received_at__gte=key[0]).exclude(received_at=key[0], pk__lte=key[1])


def _spell(key: Key) -> str:
    return f"{(key[0] - _EPOCH) // _MICROSECOND}_{key[1]}"


def _parse(cursor: object) -> Key:
    try:
        microseconds, message_id = map(int, str(cursor).split("_"))
        return _EPOCH + microseconds * _MICROSECOND, message_id
    except (ValueError, OverflowError) as error:
        raise BadRequest("Not a page cursor.") from error
