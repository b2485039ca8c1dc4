from collections.abc import Iterable, Iterator

from mailfilter.mail.limits import MEGABYTE
from mailfilter.mail.mailboxes.found import FoundMessage, Unreadable

_BATCH_BYTES = 4 * MEGABYTE


def batches_of(
    found: Iterable[FoundMessage | Unreadable], most: int
) -> Iterator[list[FoundMessage | Unreadable]]:
    """Lists of at most `most` messages, and shorter ones where the messages are large."""
    batch: list[FoundMessage | Unreadable] = []
    size = 0
    for item in found:
        batch.append(item)
        size += len(item.raw) if isinstance(item, FoundMessage) else 0
        if len(batch) == most or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
