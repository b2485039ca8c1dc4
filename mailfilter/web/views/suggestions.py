"""Accepting the folder that the filter suggests."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from mailfilter.models import Door, Folder, Message
from mailfilter.triage.mailbox import correcting

from ..access import UserRequest, owned, private
from ..announcements import announce
from ..responses import back


@private
@require_POST
def accept(request: UserRequest, message_id: int, folder_id: int) -> HttpResponse:
    message = owned(request, Message, message_id)
    folder = get_object_or_404(Folder, owner=request.user, pk=folder_id)
    if action := correcting.move(request.user, [message.pk], folder, Door.WEB):
        announce(request, action)
    return back(request)
