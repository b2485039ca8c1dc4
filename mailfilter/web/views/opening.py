"""The message that opens by itself after an action, which `follows` names, and may yet move."""

import re
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from mailfilter.models import Message
from mailfilter.triage.mailbox.opening import Opening, open_for_reading

from ..access import UserRequest, owned, private
from ..responses import not_yet


def opening_context(request: UserRequest, message: Message) -> dict[str, Any]:
    follows = re.fullmatch(r"[0-9]{1,18}", request.GET.get("follows", ""))
    return {"opening": open_for_reading(message, int(follows[0]) if follows else None)}


@private
@require_safe
def once_settled(request: UserRequest, message_id: int) -> HttpResponse:
    message = owned(request, Message, message_id)
    context = opening_context(request, message)
    if context["opening"] == Opening.WAITING:
        return not_yet()
    return render(request, "mail/opening.html", context | {"message": message, "is_late": True})
