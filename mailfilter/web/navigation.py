"""What the sidebar offers: the fixed lists and the user's folders, with what is unread in each."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, IntegerField, OuterRef, Subquery
from django.urls import reverse

from mailfilter.models import Folder, Message, Place
from mailfilter.triage.classifier.status import ModelStatus

LISTS = (Place.INBOX, Place.UNSURE, Place.SPAM, Place.SENT, Place.ARCHIVE, Place.TRASH)
MOST_COUNTED = 999
"""Counting stops past this, so that a page costs no more in a large mailbox."""


@dataclass(frozen=True, slots=True)
class Entry:
    section: str
    name: str
    url: str
    icon: str
    unread: int

    @property
    def shown_unread(self) -> str:
        return f"{MOST_COUNTED}+" if self.unread > MOST_COUNTED else str(self.unread)


class _Unread(Subquery):
    template = "(SELECT COUNT(*) FROM (%(subquery)s) AS unread)"

    def __init__(self, owner: User, **where: Any) -> None:
        unread = Message.objects.filter(owner=owner, is_read=False, **where)
        super().__init__(unread.values("pk")[: MOST_COUNTED + 1], output_field=IntegerField())


def stamp_of(status: ModelStatus) -> str:
    """Differs once a page is out of date. Learning changes no mail, so it has its own part."""
    return f"{status.last_change}-{status.version}-{status.pending_feedback}" + "-s" * status.has_colleagues


def folder_section(folder_id: int) -> str:
    return f"folder-{folder_id}"


def place_entries(owner: User) -> list[Entry]:
    counters = (_Unread(owner, place=place, folder=None) for place in LISTS)
    sent = Exists(Message.objects.filter(owner=owner, place=Place.SENT))
    has_sent, *counts = User.objects.filter(pk=owner.pk).values_list(sent, *counters).get()
    return [
        Entry(place.value, str(place.label), reverse("list", args=[place.value]), place.value, unread)
        for place, unread in zip(LISTS, counts, strict=True)
        if has_sent or place != Place.SENT
    ]


def folder_entries(owner: User) -> list[Entry]:
    counter = _Unread(owner, place=Place.FOLDER, folder=OuterRef("pk"))
    return [
        Entry(folder_section(pk), name, reverse("folder", args=[pk]), "folder", unread)
        for pk, name, unread in Folder.objects.filter(owner=owner).values_list("pk", "name", counter)
    ]
