"""Spam, Not spam and Undo."""

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from mailfilter.models import Action, Door, Message
from mailfilter.triage import correcting, listing

from ..access import UserRequest, owned, private
from ..announcements import Announcement, announce
from ..forms import LabelForm
from ..responses import back, not_yet


@private
@require_POST
def label(request: UserRequest, message_id: int) -> HttpResponse:
    selection = [owned(request, Message, message_id).pk]
    form = LabelForm(request.POST)
    if "label" not in request.POST or not form.is_valid():
        raise BadRequest("The label must be spam, ham or empty.")
    if chosen := form.cleaned_data["label"]:
        action = correcting.label(request.user, selection, chosen, Door.WEB)
    else:
        action = correcting.unlabel(request.user, selection, Door.WEB)
    if action:
        announce(request, action)
    return back(request)


@private
@require_POST
def undo(request: UserRequest, action_id: int) -> HttpResponse:
    action = owned(request, Action, action_id)
    correcting.undo(action, Door.WEB)
    announce(request, action)
    return back(request)


@private
@require_POST
def dismiss(request: UserRequest, action_id: int) -> HttpResponse:
    listing.dismiss(owned(request, Action, action_id))
    return back(request)


@private
@require_safe
def once_learned(request: UserRequest, action_id: int) -> HttpResponse:
    announcement = Announcement.of(owned(request, Action, action_id))
    if announcement.is_pending:
        return not_yet()
    return render(request, "parts/learning.html", {"announcement": announcement})
