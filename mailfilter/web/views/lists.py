"""The lists of mail."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from mailfilter import policy
from mailfilter.models import Message, Place
from mailfilter.triage.samples import has_samples
from mailfilter.triage.status import model_status

from ..access import UserRequest, private
from ..forms import UploadForm
from ..paging import page_of
from ..responses import not_yet


@private
@require_safe
def home(request: UserRequest) -> HttpResponse:
    return redirect("list", place=Place.INBOX)


@private
@require_safe
def mail_list(request: UserRequest, place: str) -> HttpResponse:
    if place == Place.INBOX and not Message.objects.filter(owner=request.user).exists():
        return render(request, "mail/welcome.html", {"section": place, "form": UploadForm()})
    return render(request, "mail/mailbox.html", list_context(request, Place(place)))


@private
@require_safe
def readiness(request: UserRequest) -> HttpResponse:
    context = _readiness_context(request)
    if context["status"].pending_feedback:
        return not_yet()
    return render(request, "mail/readiness.html", context)


def list_context(request: UserRequest, place: Place) -> dict[str, Any]:
    return _readiness_context(request) | {
        "section": place.value,
        "place": place,
        "page": page_of(Message.objects.filter(owner=request.user, place=place), request.GET),
        "has_samples": has_samples(request.user),
    }


def _readiness_context(request: UserRequest) -> dict[str, Any]:
    return {"status": model_status(request.user), "labels_needed": policy.LABELS_NEEDED}
