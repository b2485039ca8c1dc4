"""The shared model's tab. It shows counts, and no word."""

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from mailfilter import policy
from mailfilter.triage.accounts import staffing
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.operations.sharing_figures import left_out_users, sharing_figures, sharing_users

from ..paging import paged
from .pages import StaffRequest, show, staff_only


class SwitchForm(forms.Form):
    state = forms.ChoiceField(choices=[("on", "on"), ("off", "off")])


@staff_only
@require_safe
def page(request: StaffRequest) -> HttpResponse:
    figures = sharing_figures()
    rows = sharing_users() if figures.is_on else []
    return show(
        request,
        "sharing",
        figures=figures,
        page=paged(request, rows),
        left_out=left_out_users(),
        labels_needed=policy.LABELS_NEEDED,
    )


@staff_only
@require_POST
def turn(request: StaffRequest) -> HttpResponse:
    form = SwitchForm(request.POST)
    if not form.is_valid():
        raise BadRequest("The state must be on or off.")
    is_on = form.cleaned_data["state"] == "on"
    staffing.turn_sharing(request.user, is_on)
    messages.success(request, _("The shared model is on.") if is_on else _("The shared model is off."))
    return redirect("dashboard-sharing")


@staff_only
@require_POST
def set_left_out(request: StaffRequest, user_id: int, is_left_out: bool) -> HttpResponse:
    user = get_object_or_404(User, pk=user_id)
    try:
        staffing.set_left_out(request.user, user, is_left_out)
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        notice = _("%(name)s is left out.") if is_left_out else _("%(name)s is no longer left out.")
        messages.success(request, notice % {"name": user.username})
    return redirect("dashboard-sharing")
