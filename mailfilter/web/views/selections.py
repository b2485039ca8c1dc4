"""Doing one thing to one message, to those that are ticked, or to a whole list."""

import re

from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from mailfilter.models import Action, Category, Door, Folder, Label, Message, Place
from mailfilter.models.actions import MARKS
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.deleting import delete_on_record
from mailfilter.triage.mailbox.marking import mark
from mailfilter.triage.mailbox.snoozing import snooze

from ..access import UserRequest, private
from ..announcements import announce, tell
from ..listings import Listing, named_in_query, of_view
from ..navigation import VIEWS
from ..responses import back
from ..snooze_times import chosen_time

_DELETABLE = (Place.TRASH, Place.SPAM)


@private
@require_POST
def act(request: UserRequest) -> HttpResponse:
    """`do` it to the `ids`, or to `all` of the list that the query names. `open` is the message on show."""
    listing = named_in_query(request)
    if listing is None:
        raise BadRequest("The query must name a list.")
    command = request.POST.get("do", "")
    selection = _selection(request, listing)
    if command == "delete":
        selection = selection.filter(place__in=_DELETABLE)
        if "confirmed_at" not in request.POST and selection.exists():
            return _ask_before_deleting(request, selection)
    opened = selection.filter(pk__in=_numbers(request, "open")).first()
    neighbour = _neighbour(listing, opened, selection) if opened else None
    try:
        action = _carry_out(request, command, selection)
    except Refused as refusal:
        tell(request, str(refusal))
        return back(request)

    if opened is None:
        return back(request)
    if command == "unread":
        # Shown again, it would be read again.
        return redirect(listing.url(request.GET))
    now = Message.objects.filter(pk=opened.pk).values_list("place", "folder").first()
    # The filter may have taken it out of the list already, while it was on show.
    is_unmoved = now == (opened.place, opened.folder_id) and listing.place in ("", opened.place)
    if listing.section in VIEWS:
        is_unmoved = of_view(request, listing.section).messages.filter(pk=opened.pk).exists()
    if listing.category and command in Category.values:
        is_unmoved = is_unmoved and command == listing.category
    if is_unmoved or (now and "stay" in request.POST):
        return back(request)
    if neighbour is None:
        return redirect(listing.url(request.GET))
    query = listing.reference(request.GET) + (f"&follows={action.pk}" if action else "")
    return redirect(f"{reverse('message', args=[neighbour.pk])}?{query}")


def _numbers(request: UserRequest, name: str) -> list[int]:
    values = [value for value in request.POST.getlist(name) if value]
    if not all(re.fullmatch(r"[0-9]{1,18}", value) for value in values):
        raise BadRequest(f"`{name}` must be a number.")
    return [int(value) for value in values]


def _selection(request: UserRequest, listing: Listing) -> QuerySet[Message]:
    if "all" in request.POST:
        return listing.messages
    return correcting.selected(request.user.pk, _numbers(request, "ids"))


def _neighbour(listing: Listing, opened: Message, leaving: QuerySet[Message]) -> Message | None:
    """The next message that stays in the list, or at its end the one before."""
    staying = listing.messages.exclude(pk__in=leaving.values("pk"))
    order = listing.order
    here = order.position(opened)
    return order.following(staying, here).first() or order.reversed().following(staying, here).first()


def _ask_before_deleting(request: UserRequest, selection: QuerySet[Message]) -> HttpResponse:
    context = {
        "section": request.GET["in"],
        "confirmed_at": request.user.profile.last_change,
        "count": selection.count(),
        "fields": [
            (name, value)
            for name in ("do", "ids", "all", "open", "next")
            for value in request.POST.getlist(name)
        ],
        "cancel_url": back(request)["Location"],
    }
    response = render(request, "mail/delete.html", context)
    # This address cannot be fetched again, so the browser keeps the list's.
    response["HX-Replace-Url"] = "false"
    return response


def _carry_out(request: UserRequest, command: str, selection: QuerySet[Message]) -> Action | None:
    if action := _change(request, command, selection):
        announce(request, action)
    else:
        tell(request, _("Nothing needed changing."))
    return action


def _change(request: UserRequest, command: str, selection: QuerySet[Message]) -> Action | None:
    user = request.user
    if command == "delete":
        # What came to the list after the question was not asked about.
        asked_about = selection.filter(change__lte=max(_numbers(request, "confirmed_at"), default=0))
        return delete_on_record(user, asked_about, Door.WEB)
    if command in MARKS:
        return mark(user, selection, command, Door.WEB)
    if command in Label.values:
        return correcting.label(user, selection, command, Door.WEB)
    if command.startswith("snooze"):
        until = chosen_time(command.removeprefix("snooze-"), request.POST.get("until", ""))
        return snooze(user, selection, until, Door.WEB)
    if command in Category.values:
        return correcting.categorise(user, selection, command, Door.WEB)
    if command == "unlabel":
        return correcting.unlabel(user, selection, Door.WEB)
    if command == "restore":
        return correcting.restore(user, selection, Door.WEB)
    if command in (Place.INBOX, Place.ARCHIVE, Place.TRASH):
        return correcting.move(user, selection, command, Door.WEB)
    if match := re.fullmatch(r"folder-([0-9]{1,18})", command):
        return correcting.move(user, selection, get_object_or_404(Folder, owner=user, pk=match[1]), Door.WEB)
    raise BadRequest("Not something that can be done to a message.")
