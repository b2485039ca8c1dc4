"""What the readers give back."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class FoundMessage:
    """A message's bytes, with what its surroundings say about it.

    `name` is the path, plus the position inside an mbox or zip. `label` is a corpus index's.
    `folder_label` is "spam" or "ham" as the folder or Gmail's labels suggest.
    `is_sorted` says that there is a spam folder or Gmail's labels to learn from.
    """

    name: str
    raw: bytes = field(repr=False)
    label: str | None = None
    folder_label: str | None = None
    is_read: bool | None = None
    is_trashed: bool = False
    is_sorted: bool = False


@dataclass(frozen=True)
class Unreadable:
    """A file, or a message inside one, that was left out. The reason is fit to show to the user."""

    name: str
    reason: str


def failed(name: str, error: Exception) -> Unreadable:
    if isinstance(error, FileNotFoundError):
        return Unreadable(name, "There is no such file or folder.")
    return Unreadable(name, f"It could not be read: {getattr(error, 'strerror', None) or error}.")
