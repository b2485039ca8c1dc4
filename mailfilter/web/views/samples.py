"""Adding and removing the sample mail."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from mailfilter.triage.core.errors import Refused
from mailfilter.triage.transfer.samples import add_samples, remove_samples

from ..access import UserRequest, private


@private
@require_POST
def add(request: UserRequest) -> HttpResponse:
    try:
        add_samples(request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("home")


@private
def remove(request: UserRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "mail/remove_samples.html")
    remove_samples(request.user)
    messages.success(request, _("The sample mail is gone, with all that it taught."))
    return redirect("home")
