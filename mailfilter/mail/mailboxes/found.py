"""What the readers give back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.limits import MEGABYTE
from mailfilter.mail.refusals import Refusal, Values

_BATCH_BYTES = 4 * MEGABYTE


class FolderKind(StrEnum):
    INBOX = "inbox"
    SPAM = "spam"
    SENT = "sent"
    TRASH = "trash"
    DRAFTS = "drafts"
    ARCHIVE = "archive"
    OTHER = "other"  # one of the user's own; it has no `folder_label` if its name leaves doubt
    NONE = "none"  # a loose message


@dataclass(frozen=True)
class FoundMessage:
    """A message's bytes, with what its surroundings say about it.

    `name` is the path, plus the position inside an mbox or zip. `label` is a corpus index's.
    `folder_label` is "spam" or "ham" as the folder or Gmail's labels suggest.
    `is_sorted` says that there is a spam folder or Gmail's labels to learn from.
    `direction` is "sent" or "received", where the folder or Takeout's labels tell.
    `folder` is the folder's path, such as "Work/2024", or the Gmail label. A loose message has none.
    """

    name: str
    raw: bytes = field(repr=False)
    label: str | None = None
    folder_label: str | None = None
    is_read: bool | None = None
    is_trashed: bool = False
    is_sorted: bool = False
    direction: str | None = field(default=None, compare=False)  # one made as in 1.0.0 is still equal
    folder: str = field(default="", compare=False)
    folder_kind: FolderKind = field(default=FolderKind.NONE, compare=False)
    is_starred: bool = field(default=False, compare=False)
    gmail_category: str = field(default="", compare=False)


@dataclass(frozen=True)
class Unreadable:
    """A file, or a message inside one, that was left out. The reason is fit to show to the user."""

    name: str
    reason: str
    # The reason already says both, so one made from its text alone is equal.
    code: str = field(default="", compare=False)
    values: Values = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, name: str, refusal: Refusal, **values: int | str) -> Self:
        return cls(name, refusal.reason(values), refusal.code, values)

    @classmethod
    def from_error(cls, name: str, error: RefusedMail) -> Self:
        return cls(name, str(error), error.code, error.values)


def failed(name: str, error: Exception) -> Unreadable:
    if isinstance(error, FileNotFoundError):
        return Unreadable.of(name, Refusal.NO_SUCH_FILE)
    return Unreadable.of(name, Refusal.READ_FAILED, detail=str(getattr(error, "strerror", None) or error))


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
