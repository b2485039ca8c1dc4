"""Who sends the most, one action for each, and unsubscribing."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from mailfilter.models import Door, Message
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import unsubscribing
from mailfilter.triage.mailbox.senders import ORDERS, act_on_sender, always_categorise, top_senders

from ..access import UserRequest, owned, private
from ..announcements import announce, tell
from ..responses import back

SENDERS_A_PAGE = 30


@private
@require_safe
def senders_page(request: UserRequest) -> HttpResponse:
    order, start = request.GET.get("order", ORDERS[0]), _number(request.GET.get("start", "0"))
    if order not in ORDERS:
        raise BadRequest("No such order.")
    senders, has_more = top_senders(request.user, order, start, SENDERS_A_PAGE)
    context = {
        "section": "senders",
        "senders": senders,
        "order": order,
        "start": start,
        "previous_start": max(start - SENDERS_A_PAGE, 0),
        "next_start": start + SENDERS_A_PAGE if has_more else None,
        "folders": request.user.folders.all(),
    }
    return render(request, "senders/senders.html", context)


@private
@require_POST
def act(request: UserRequest) -> HttpResponse:
    scope, value = request.POST.get("scope", ""), request.POST.get("value", "")
    operation, _dash, folder_id = request.POST.get("do", "").partition("-")
    folder = get_object_or_404(request.user.folders, pk=_number(folder_id)) if folder_id else None
    try:
        if action := act_on_sender(request.user, scope, value, operation, Door.WEB, folder):
            announce(request, action)
        else:
            tell(request, _("Nothing needed changing."))
    except Refused as refusal:
        messages.error(request, str(refusal))
    return back(request)


@private
@require_POST
def always_in_category(request: UserRequest, message_id: int) -> HttpResponse:
    message = owned(request, Message, message_id)
    try:
        if action := always_categorise(request.user, message, request.POST.get("category", ""), Door.WEB):
            announce(request, action)
        else:
            tell(request, _("Nothing needed changing."))
    except Refused as refusal:
        messages.error(request, str(refusal))
    return back(request)


@private
def unsubscribe(request: UserRequest, message_id: int) -> HttpResponse:
    """Asks first. Where one click is not offered or has failed, it shows the sender's own ways."""
    message, failure = owned(request, Message, message_id), ""
    if "confirmed" in request.POST:
        try:
            unsubscribing.unsubscribe(message)
        except Refused as refusal:
            failure = str(refusal)
        else:
            tell(request, _("Unsubscribed. New mail may take a few days to stop, and what you have stays."))
            return back(request)
    is_from_senders = "senders" in request.GET
    context = {
        "section": "senders",
        "message": message,
        "offer": unsubscribing.current_offer(message),
        "unsubscribed_at": unsubscribing.unsubscribed_at(message),
        "failure": failure,
        "way_back": f"{reverse('senders')}?{request.GET['senders']}"
        if is_from_senders
        else reverse("message", args=[message.pk]),
    }
    return render(request, "senders/unsubscribe.html", context)


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 18):
        raise BadRequest("Not a number.")
    return int(text)
