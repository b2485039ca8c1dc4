"""One message, with its verdict and the reasons for it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from mailfilter.mail.errors import OverLimit
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.safe_html import SANDBOX, SafeHtml, sanitise
from mailfilter.models import Message
from mailfilter.triage.classifier.reading import open_message
from mailfilter.triage.mailbox.correcting import mark_read
from mailfilter.triage.mailbox.unsubscribing import Offers, unsubscribed_at

from ..access import UserRequest, owned, private
from ..explanation.inquiry import Inquiry, take_inquiry
from ..explanation.reasons import is_learning, reasons, untinted
from ..responses import not_yet
from .contents import asks_for_remote
from .lists import list_context


@private
@require_safe
def message_page(request: UserRequest, message_id: int) -> HttpResponse:
    """`in` names the list beside the message, which stays when the message leaves it."""
    message = owned(request, Message, message_id)
    if not message.is_read:
        mark_read(request.user, [message.pk])
    return render(request, "mail/message.html", list_context(request, message) | _reading(request, message))


@private
@require_safe
def once_learned(request: UserRequest, message_id: int) -> HttpResponse:
    message = owned(request, Message, message_id)
    inquiry = take_inquiry(request)
    if is_learning(request.user, message, inquiry):
        return not_yet()
    return render(request, "mail/reading.html", _reading(request, message, inquiry))


@private
@require_safe
def whole_text(request: UserRequest, message_id: int) -> HttpResponse:
    text = open_message(owned(request, Message, message_id)).text
    disposition = f'attachment; filename="message-{message_id}.txt"'
    return HttpResponse(text, "text/plain; charset=utf-8", headers={"Content-Disposition": disposition})


def _reading(request: UserRequest, message: Message, inquiry: Inquiry | None = None) -> dict[str, Any]:
    inquiry = inquiry or take_inquiry(request)
    parsed = open_message(message)
    html = _formatted(parsed)
    shown = untinted(parsed) if message.is_sent else reasons(request.user, message, parsed, inquiry)
    return shown | {
        "inquiry": inquiry,
        "message": message,
        "parsed": parsed,
        "html": html,
        "is_formatted": html is not None and request.GET.get("view") != "text",
        "loads_remote": asks_for_remote(request, message),
        "offer": (offer := Offers(request.user.pk).of(message)),
        "unsubscribed_at": offer and unsubscribed_at(message),
        "sandbox": SANDBOX,
        "is_encrypted": parsed.is_encrypted,
    }


def _formatted(parsed: ParsedMessage) -> SafeHtml | None:
    try:
        return sanitise(parsed) if parsed.html else None
    except OverLimit:
        return None
