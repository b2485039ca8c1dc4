"""One message, with its verdict and the reasons for it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from mailfilter.mail.errors import OverLimit
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.replying import reply_to
from mailfilter.mail.safe_html import SANDBOX, SafeHtml, sanitise
from mailfilter.models import MailAccount, Message
from mailfilter.triage.accounts.recipients import own_addresses
from mailfilter.triage.classifier.likeness import similar_messages
from mailfilter.triage.classifier.reading import open_message
from mailfilter.triage.mailbox.conversations import conversation_of
from mailfilter.triage.mailbox.correcting import unreviewed
from mailfilter.triage.mailbox.unsubscribing import Offers, unsubscribed_at

from ..access import UserRequest, owned, private
from ..explanation.inquiry import Inquiry, take_inquiry
from ..explanation.reasons import is_learning, reasons, untinted
from ..responses import not_yet
from .contents import asks_for_remote
from .lists import list_beside, list_context
from .opening import opening_context


@private
@require_safe
def message_page(request: UserRequest, message_id: int) -> HttpResponse:
    """`in` names the list beside the message, which stays when the message leaves it."""
    message = owned(request, Message, message_id)
    context = opening_context(request, message) | list_context(request, message)
    return render(request, "mail/message.html", context | _reading(request, message))


@private
@require_safe
def once_learned(request: UserRequest, message_id: int) -> HttpResponse:
    message = owned(request, Message, message_id)
    inquiry = take_inquiry(request)
    if is_learning(request.user, message, inquiry):
        return not_yet()
    context = {"list_query": list_beside(request, message).reference(request.GET)}
    return render(request, "mail/reading.html", context | _reading(request, message, inquiry))


@private
@require_safe
def whole_text(request: UserRequest, message_id: int) -> HttpResponse:
    text = open_message(owned(request, Message, message_id)).text
    disposition = f'attachment; filename="message-{message_id}.txt"'
    return HttpResponse(text, "text/plain; charset=utf-8", headers={"Content-Disposition": disposition})


def _reading(request: UserRequest, message: Message, inquiry: Inquiry | None = None) -> dict[str, Any]:
    inquiry = inquiry or take_inquiry(request)
    parsed = open_message(message)
    html = _formatted(message, parsed)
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
        "is_unreviewed": message.label == "ham" and bool(unreviewed([message.pk])),
        "reply": reply_to(
            parsed,
            is_sent=message.is_sent,
            own=own_addresses(request.user) if len(parsed.to) + len(parsed.cc) > 1 else (),
            attribution=_attribution(message),
        ),
        "account_names": _account_names(message),
        "conversation": conversation_of(message),
        # The template calls it, where it shows them.
        "find_similar": lambda: similar_messages(message),
    }


def _attribution(message: Message) -> str:
    day = date_format(timezone.localtime(message.date or message.received_at))
    return _("On %(day)s, %(sender)s wrote:") % {
        "day": day,
        "sender": (message.from_name or message.from_address)[:60],
    }


def _account_names(message: Message) -> list[str]:
    """Of those in which it has been seen. None for a user with one account, who knows which."""
    accounts = MailAccount.objects.filter(owner_id=message.owner_id).order_by("pk")
    usernames = list(accounts.values_list("username", flat=True))
    if len(usernames) < 2:
        return []
    return [
        one.username
        if "@" in one.username and usernames.count(one.username) == 1
        else f"{one.username} ({one.host})"
        for one in accounts.filter(pk__in=message.remote_copies.values("remote_folder__account_id"))
    ]


def _formatted(message: Message, parsed: ParsedMessage) -> SafeHtml | None:
    try:
        return sanitise(parsed, is_good=message.is_good) if parsed.html else None
    except OverLimit:
        return None
