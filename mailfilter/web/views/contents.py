"""What mail holds: a message's HTML and files, and whole lists as mbox."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from mailfilter.mail.errors import OverLimit
from mailfilter.mail.safe_html import sanitise
from mailfilter.models import Folder, Message, Place
from mailfilter.triage.classifier.reading import open_message
from mailfilter.triage.transfer.exporting import export

from ..access import UserRequest, owned, private
from ..downloads import attachment_download, mbox_download, original_download


def asks_for_remote(request: HttpRequest, message: Message) -> bool:
    """The request names the message, so a link that keeps the query loads nothing for another."""
    return request.GET.get("remote") == str(message.pk)


@private
@require_safe
@xframe_options_sameorigin
def formatted(request: UserRequest, message_id: int) -> HttpResponse:
    message = owned(request, Message, message_id)
    try:
        html = sanitise(
            open_message(message),
            is_good=message.is_good,
            load_remote=asks_for_remote(request, message),
            warning=_warning,
        )
    except OverLimit as error:
        return HttpResponse(str(error), "text/plain; charset=utf-8", status=413)
    headers = {
        "Content-Security-Policy": html.policy,
        "Referrer-Policy": "no-referrer",
        "X-DNS-Prefetch-Control": "off",
    }
    return HttpResponse(html.document, headers=headers)


@private
@require_safe
def original(request: UserRequest, message_id: int) -> HttpResponse:
    return original_download(owned(request, Message, message_id))


@private
@require_safe
def attachment(request: UserRequest, message_id: int, number: int) -> HttpResponse:
    return attachment_download(owned(request, Message, message_id), number)


def _warning(host: str) -> str:
    return "⚠ " + _("goes to %(host)s") % {"host": host}


@private
@require_safe
def export_mail(request: UserRequest) -> Any:
    place, folder_id = request.GET.get("place"), request.GET.get("folder")
    if place not in (None, *Place.values):
        raise Http404
    try:
        folder = None if folder_id is None else get_object_or_404(Folder, owner=request.user, pk=folder_id)
    except ValueError:
        raise Http404 from None
    mbox = export(request.user, place, folder)
    return mbox_download(mbox, request.method)
