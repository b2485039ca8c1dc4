"""Giving mail back as mbox, in memory that does not grow with its amount."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import starmap

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from mailfilter.mail.mailboxes import mbox_entry
from mailfilter.models import Folder, Message, Original, Place

from ..core.errors import Refused
from ..core.memory import wait_for_room

MBOX_TYPE = "application/mbox"
PAGE_MESSAGES = 500


@dataclass(frozen=True, slots=True)
class Export:
    file_name: str
    entries: Iterator[bytes]
    """One for each message, oldest first. Joined end to end, they make the file."""


def export(owner: User, place: str | None = None, folder: Folder | None = None) -> Export:
    """A folder, a list, or with neither all of the owner's mail."""
    if (folder and folder.owner_id != owner.pk) or (place and place not in Place.values):
        raise Refused(_("You have no such list or folder."))
    messages = Message.objects.filter(owner=owner)
    if folder:
        name = "".join(
            letter if letter.isprintable() and letter not in "/\\" else "_" for letter in folder.name
        )
        return Export(f"{name}.mbox", _entries(messages.filter(folder=folder)))
    if place:
        return Export(f"{place}.mbox", _entries(messages.filter(place=place)))
    return Export("all-mail.mbox", _entries(messages))


def _entries(messages: QuerySet[Message]) -> Iterator[bytes]:
    # Each query is read to its end before a yield: a slow download must not hold a cursor open.
    remaining = in_order = messages.order_by("received_at", "pk").values_list("pk", "received_at", "size")
    while page := list(remaining[:PAGE_MESSAGES]):
        # Through `starmap`, so that no variable here holds a message while the download waits.
        yield from filter(None, starmap(_entry, page))
        last_id, last_time, _size = page[-1]
        remaining = in_order.filter(received_at__gte=last_time).exclude(
            received_at=last_time, pk__lte=last_id
        )


def _entry(message_id: int, received_at: datetime, size: int) -> bytes | None:
    """None if it has been deleted meanwhile."""
    wait_for_room(size)
    raw = Original.objects.filter(pk=message_id).values_list("raw", flat=True).first()
    return None if raw is None else mbox_entry(bytes(raw), received_at)
