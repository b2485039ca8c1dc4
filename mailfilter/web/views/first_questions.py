"""The page that follows a first import or sync."""

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from mailfilter.models import Label, Message
from mailfilter.triage.classifier.status import model_status
from mailfilter.triage.mailbox import first_questions

from ..access import UserRequest, owned, private
from ..announcements import announce
from ..responses import back


@private
@require_safe
def page(request: UserRequest) -> HttpResponse:
    context = {
        "status": model_status(request.user),
        "found": first_questions.findings_of(request.user, asks_more="more" in request.GET),
    }
    return render(request, "mail/first_questions.html", context)


@private
@require_POST
def answer(request: UserRequest, message_id: int) -> HttpResponse:
    message, label = owned(request, Message, message_id), request.POST.get("label", "")
    if label not in Label.values:
        raise BadRequest("The label must be spam or ham.")
    if action := first_questions.answer(request.user, message, label):
        announce(request, action)
    return back(request)
