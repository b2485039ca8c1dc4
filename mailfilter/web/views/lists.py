"""The lists of mail, and the poll that keeps them fresh."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from mailfilter import policy
from mailfilter.models import Category, Label, Message, Place
from mailfilter.triage.classifier.status import model_status
from mailfilter.triage.mailbox.correcting import unreviewed
from mailfilter.triage.mailbox.first_questions import are_due
from mailfilter.triage.mailbox.listing import standing_moves
from mailfilter.triage.mailbox.snoozing import woken
from mailfilter.triage.transfer.samples import has_samples

from .. import listings
from ..access import UserRequest, private
from ..forms import UploadForm
from ..listings import Listing
from ..navigation import stamp_of, tab_entries
from ..paging import page_of
from ..responses import not_yet
from ..snooze_times import snooze_times

SHOWN_MOVES = 3
SHOWN_WOKEN = 10


@private
@require_safe
def home(request: UserRequest) -> HttpResponse:
    return redirect("list", place=Place.INBOX)


@private
@require_safe
def mail_list(request: UserRequest, place: str) -> HttpResponse:
    if place == Place.INBOX and not request.user.messages.exists():
        return render(request, "mail/welcome.html", {"section": place, "form": UploadForm()})
    return _mailbox(request, listings.of_place(request, Place(place)))


@private
@require_safe
def view(request: UserRequest, name: str) -> HttpResponse:
    return _mailbox(request, listings.of_view(request, name))


@private
@require_safe
def tab(request: UserRequest, category: str) -> HttpResponse:
    return _mailbox(request, listings.of_tab(request, category))


@private
@require_safe
def folder(request: UserRequest, folder_id: int) -> HttpResponse:
    return _mailbox(request, listings.of_folder(request, folder_id))


@private
@require_safe
def search(request: UserRequest) -> HttpResponse:
    return _mailbox(request, listings.of_search(request))


@private
@require_safe
def sender_mail(request: UserRequest) -> HttpResponse:
    return _mailbox(request, listings.of_sender(request))


@private
@require_safe
def moved(request: UserRequest, action_id: int) -> HttpResponse:
    return _mailbox(request, listings.of_moves(request, action_id))


@private
@require_safe
def live(request: UserRequest) -> HttpResponse:
    """The sidebar and the list that `in` names, for the page at `here`, unless the stamp is still `since`."""
    if request.GET.get("since") == stamp_of(model_status(request.user)):
        return not_yet()
    listing = listings.named_in_query(request)
    is_welcome = "welcome" in request.GET and not request.user.messages.exists()
    context = _context(request, listing) if listing and not is_welcome else {}
    page = {name: request.GET.get(name, "") for name in ("here", "section", "open_id")}
    return render(request, "mail/live.html", context | page)


def list_context(request: UserRequest, message: Message) -> dict[str, Any]:
    return _context(request, list_beside(request, message))


def list_beside(request: UserRequest, message: Message) -> Listing:
    """The one that the query names, or else the message's own."""
    if named := listings.named_in_query(request):
        return named
    if message.folder_id:
        return listings.of_folder(request, message.folder_id)
    if message.place == Place.INBOX:
        return listings.of_tab(request, message.category)
    return listings.of_place(request, Place(message.place))


def _mailbox(request: UserRequest, listing: Listing) -> HttpResponse:
    return render(request, "mail/mailbox.html", _context(request, listing))


def _context(request: UserRequest, listing: Listing) -> dict[str, Any]:
    # Read first, so that the poll notices whatever changes while the page is being made.
    status = model_status(request.user)
    rows = listing.messages.select_related("folder", "suggested_folder")
    page = page_of(rows, request.GET, listing.order)
    good = [message.pk for message in page.messages if message.label == Label.HAM]
    return {
        "status": status,
        "stamp": stamp_of(status),
        "labels_needed": policy.LABELS_NEEDED,
        "listing": listing,
        "section": listing.section,
        "list_url": listing.url(request.GET),
        "list_query": listing.reference(request.GET),
        "here": request.get_full_path(),
        "page": page,
        "unreviewed": unreviewed(good) if good else (),
        "tabs": tab_entries(request.user) if listing.category else [],
        "categories": Category.choices,
        "move_targets": request.user.folders.all(),
        "automatic_moves": standing_moves(request.user)[:SHOWN_MOVES],
        "invites_questions": listing.place in (Place.INBOX, Place.UNSURE) and are_due(request.user),
        "woken": woken(request.user)[:SHOWN_WOKEN] if listing.place == Place.INBOX else (),
        "snooze_times": snooze_times(),
        "has_samples": has_samples(request.user),
    }
