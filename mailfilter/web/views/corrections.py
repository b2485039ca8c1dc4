"""Accepting a suggested folder, and what follows a correction: Undo, automatic moves and learning."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from mailfilter.models import Action, Door, Folder, Message
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, listing, undoing

from ..access import UserRequest, owned, private
from ..announcements import Announcement, announce, tell
from ..responses import back, not_yet


@private
@require_POST
def undo(request: UserRequest, action_id: int) -> HttpResponse:
    action = owned(request, Action, action_id)
    undoing.undo(action, Door.WEB)
    announce(request, action)
    return back(request)


@private
@require_POST
def undo_latest(request: UserRequest) -> HttpResponse:
    if action := undoing.undo_latest(request.user, Door.WEB):
        announce(request, action)
    else:
        tell(request, _("Nothing more to undo. Older actions are in History."))
    return back(request)


@private
@require_POST
def dismiss(request: UserRequest, action_id: int) -> HttpResponse:
    try:
        listing.dismiss(owned(request, Action, action_id))
    except Refused as refusal:
        messages.error(request, str(refusal))
    return back(request)


@private
@require_safe
def once_learned(request: UserRequest, action_id: int) -> HttpResponse:
    announcement = Announcement.of(owned(request, Action, action_id))
    if announcement.is_pending:
        return not_yet()
    return render(request, "parts/learning.html", {"announcement": announcement})


@private
@require_POST
def accept_folder(request: UserRequest, message_id: int, folder_id: int) -> HttpResponse:
    message = owned(request, Message, message_id)
    folder = get_object_or_404(Folder, owner=request.user, pk=folder_id)
    if action := correcting.move(request.user, [message.pk], folder, Door.WEB):
        announce(request, action)
    return back(request)
