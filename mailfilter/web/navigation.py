"""What the sidebar offers: the fixed lists and the user's folders, with what is unread in each."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, IntegerField, OuterRef, Q, Subquery
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from mailfilter.models import Category, Folder, Message, Place
from mailfilter.triage.classifier.status import ModelStatus
from mailfilter.triage.mailbox.snoozing import SNOOZED

LISTS = (Place.INBOX, Place.UNSURE, Place.SPAM, Place.SENT, Place.ARCHIVE, Place.TRASH)
VIEWS = {"starred": _("Starred"), "snoozed": _("Snoozed"), "waiting": _("Waiting for an answer")}
"""Lists of mail that is also in some place."""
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
    counters = (_Unread(owner, place=place, folder=None, **shown_in(place)) for place in LISTS)
    kinds = (Q(is_starred=True), SNOOZED, Q(place=Place.SENT))
    any_of = (Exists(Message.objects.filter(kind, owner=owner)) for kind in kinds)
    row = User.objects.filter(pk=owner.pk).values_list(*any_of, *counters).get()
    has_starred, has_snoozed, has_sent, *counts = row
    views = [
        Entry(name, str(title), reverse("view", args=[name]), name, 0)
        for (name, title), is_used in zip(VIEWS.items(), (has_starred, has_snoozed, has_sent), strict=True)
        if is_used
    ]
    places = [
        Entry(place.value, str(place.label), reverse("list", args=[place.value]), place.value, unread)
        for place, unread in zip(LISTS, counts, strict=True)
        if has_sent or place != Place.SENT
    ]
    return [*places[:2], *views, *places[2:]]


def shown_in(place: str) -> dict[str, None]:
    """Snoozed mail waits in Archive, but has a list of its own."""
    return {"snoozed_until": None} if place == Place.ARCHIVE else {}


def tab_url(category: str) -> str:
    """The Inbox opens on People."""
    return (
        reverse("list", args=[Place.INBOX])
        if category == Category.PEOPLE
        else reverse("tab", args=[category])
    )


def tab_entries(owner: User) -> list[Entry]:
    counters = (_Unread(owner, place=Place.INBOX, folder=None, category=one) for one in Category)
    counts = User.objects.filter(pk=owner.pk).values_list(*counters).get()
    return [
        Entry(one.value, str(one.label), tab_url(one), "", unread)
        for one, unread in zip(Category, counts, strict=True)
    ]


def folder_entries(owner: User) -> list[Entry]:
    counter = _Unread(owner, place=Place.FOLDER, folder=OuterRef("pk"))
    return [
        Entry(folder_section(pk), name, reverse("folder", args=[pk]), "folder", unread)
        for pk, name, unread in Folder.objects.filter(owner=owner).values_list("pk", "name", counter)
    ]
