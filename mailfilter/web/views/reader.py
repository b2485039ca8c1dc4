"""One message, with its verdict and the reasons for it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from mailfilter.mail.errors import OverLimit
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.safe_html import SANDBOX, SafeHtml, sanitise
from mailfilter.mail.tokens import locate_subject_words, locate_words
from mailfilter.models import Message, Place, Verdict
from mailfilter.triage.correcting import mark_read
from mailfilter.triage.explaining import explain, teaching_of
from mailfilter.triage.reading import open_message

from ..access import UserRequest, owned, private
from ..explanation.tinting import tint
from ..explanation.waterfall import spam_waterfall
from ..navigation import LISTS
from ..responses import not_yet
from .contents import asks_for_remote
from .lists import list_context

# A browser lays out megabytes of text slowly, and the filter reads far less than this.
SHOWN_CHARACTERS = 30_000
SHOWN_SUBJECT_CHARACTERS = 500
_ENCRYPTED = frozenset({"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"})


@private
@require_safe
def message_page(request: UserRequest, message_id: int) -> HttpResponse:
    """`in` names the list beside the message, which stays when the message leaves it."""
    message = owned(request, Message, message_id)
    if not message.is_read:
        mark_read(request.user, [message.pk])
    place = next(name for name in (request.GET.get("in"), message.place, Place.INBOX) if name in LISTS)
    return render(
        request, "mail/message.html", list_context(request, Place(place)) | _reading(request, message)
    )


@private
@require_safe
def once_learned(request: UserRequest, message_id: int) -> HttpResponse:
    message = owned(request, Message, message_id)
    if teaching_of(message).is_pending:
        return not_yet()
    return render(request, "mail/reading.html", _reading(request, message))


@private
@require_safe
def whole_text(request: UserRequest, message_id: int) -> HttpResponse:
    text = open_message(owned(request, Message, message_id)).text
    disposition = f'attachment; filename="message-{message_id}.txt"'
    return HttpResponse(text, "text/plain; charset=utf-8", headers={"Content-Disposition": disposition})


def _reading(request: UserRequest, message: Message) -> dict[str, Any]:
    # Asked first, so that "learned" never stands beside figures from before the learning.
    teaching = teaching_of(message)
    explained = explain(message)
    parsed = open_message(message)
    explanation = explained.explanation
    html = _formatted(parsed)
    return {
        "message": message,
        "parsed": parsed,
        "html": html,
        "is_formatted": html is not None and request.GET.get("view") != "text",
        "loads_remote": asks_for_remote(request, message),
        "sandbox": SANDBOX,
        "is_encrypted": not _ENCRYPTED.isdisjoint(parsed.part_types),
        "teaching": teaching,
        "explained": explained,
        "verdict": Verdict(explained.judgement.verdict),
        "subject": tint(parsed.subject, locate_subject_words, explanation, SHOWN_SUBJECT_CHARACTERS),
        "text": tint(parsed.text, locate_words, explanation, SHOWN_CHARACTERS),
        "waterfall": spam_waterfall(explanation, explained.spam_threshold),
    }


def _formatted(parsed: ParsedMessage) -> SafeHtml | None:
    try:
        return sanitise(parsed) if parsed.html else None
    except OverLimit:
        return None
