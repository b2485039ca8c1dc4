"""The kinds of list: a place, a folder, a search, a sender's mail, or an action's. `in` names one."""

import re
from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import Http404, QueryDict
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from mailfilter.models import Action, ActionKind, Category, Folder, Message, Place
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.ordering import MOST_DOUBTFUL_FIRST, NEWEST_FIRST, Order
from mailfilter.triage.mailbox.search_operators import STATES
from mailfilter.triage.mailbox.searching import search, search_notice
from mailfilter.triage.mailbox.senders import SCOPES, mail_from

from .access import UserRequest
from .navigation import LISTS, VIEWS, folder_section, shown_in, tab_url

SEARCH, SENDER = "search", "sender"


@dataclass(frozen=True, slots=True)
class Listing:
    section: str
    title: str
    path: str
    messages: QuerySet[Message]
    place: str = ""
    """Empty where the messages may be anywhere."""
    folder: Folder | None = None
    search_text: str = ""
    error: str = ""
    sender: str = ""
    """Its scope and value, with a colon between."""
    category: str = ""
    """Of a tab of the Inbox."""

    @property
    def notice(self) -> str:
        return "" if self.error else search_notice(self.search_text)

    @property
    def order(self) -> Order:
        return MOST_DOUBTFUL_FIRST if self.place == Place.UNSURE else NEWEST_FIRST

    def url(self, query: QueryDict) -> str:
        """Its address, at the page that `query` is on."""
        return f"{self.path}?{urlencode(self._position(query))}".removesuffix("?")

    def reference(self, query: QueryDict) -> str:
        """The query by which another address names this list and page."""
        return urlencode(
            {"in": self.section if self.category in ("", Category.PEOPLE) else self.category}
            | self._position(query)
        )

    def _position(self, query: QueryDict) -> dict[str, str]:
        parts = {
            "q": self.search_text,
            "of": self.sender,
            "after": query.get("after"),
            "before": query.get("before"),
        }
        return {name: value for name, value in parts.items() if value}


def of_place(request: UserRequest, place: Place) -> Listing:
    if place == Place.INBOX and request.user.profile.shows_tabs:
        return of_tab(request, Category.PEOPLE)
    messages = Message.objects.filter(owner=request.user, place=place, **shown_in(place))
    return Listing(place.value, str(place.label), reverse("list", args=[place.value]), messages, place.value)


def of_view(request: UserRequest, name: str) -> Listing:
    messages = request.user.messages.filter(STATES[name](request.user)).exclude(place=Place.TRASH)
    return Listing(name, str(VIEWS[name]), reverse("view", args=[name]), messages)


def of_tab(request: UserRequest, category: str) -> Listing:
    """The whole Inbox, for a user who has turned tabs off."""
    if not request.user.profile.shows_tabs:
        return of_place(request, Place.INBOX)
    inbox = Place.INBOX
    messages = Message.objects.filter(owner=request.user, place=inbox, category=category)
    return Listing(inbox.value, str(inbox.label), tab_url(category), messages, inbox.value, category=category)


def of_folder(request: UserRequest, folder_id: int) -> Listing:
    folder = get_object_or_404(Folder, owner=request.user, pk=folder_id)
    path = reverse("folder", args=[folder.pk])
    return Listing(folder_section(folder.pk), folder.name, path, folder.messages.all(), Place.FOLDER, folder)


def of_search(request: UserRequest) -> Listing:
    text = request.GET.get("q", "").strip()
    messages, error = Message.objects.none(), ""
    try:
        if text:
            messages = search(request.user, text)
    except Refused as refusal:
        error = str(refusal)
    return Listing(SEARCH, _("Search results"), reverse("search"), messages, search_text=text, error=error)


def of_sender(request: UserRequest) -> Listing:
    sender = request.GET.get("of", "")
    scope, _colon, value = sender.partition(":")
    if scope not in SCOPES or "\0" in value:
        raise Http404
    return Listing(
        SENDER, value, reverse("sender-mail"), mail_from(request.user, scope, value), sender=sender
    )


def of_moves(request: UserRequest, action_id: int) -> Listing:
    action = get_object_or_404(Action, owner=request.user, pk=action_id)
    title = _("Moved by the filter") if action.kind == ActionKind.REJUDGE else _("Changed together")
    messages = Message.objects.filter(pk__in=action.steps.values("message"))
    return Listing(f"moved-{action.pk}", title, reverse("moved", args=[action.pk]), messages)


def named_in_query(request: UserRequest) -> Listing | None:
    name = request.GET.get("in", "")
    if name in LISTS:
        return of_place(request, Place(name))
    if name in VIEWS:
        return of_view(request, name)
    if name in Category.values:
        return of_tab(request, name)
    if name == SEARCH:
        return of_search(request)
    if name == SENDER:
        return of_sender(request)
    if match := re.fullmatch(r"(folder|moved)-([0-9]{1,18})", name):
        return (of_folder if match[1] == "folder" else of_moves)(request, int(match[2]))
    return None
