"""Taking everything away, and leaving."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import authenticate, logout
from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_safe

from mailfilter.triage.accounts.closing import request_deletion
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.transfer.takeout import takeout

from ..access import UserRequest, private
from ..forms import posted
from ..signin.entering import is_recent
from .pages import show

DELETED = _("Your account and all its data have been deleted.")
BEING_DELETED = _("Your account is closed, and all its data is being deleted.")


class LeavingForm(forms.Form):
    password = forms.CharField(
        label=_("Your password, to confirm"), strip=False, widget=forms.PasswordInput({"autocomplete": "off"})
    )


class LeavingByNameForm(forms.Form):
    """For those whose password is the provider's or the directory's."""

    name = forms.CharField(
        label=_("Your user name, to confirm"), widget=forms.TextInput({"autocomplete": "off"})
    )


@private
@sensitive_post_parameters()
def page(request: UserRequest) -> HttpResponse:
    has_password = request.user.has_usable_password()
    form = (LeavingForm if has_password else LeavingByNameForm)(posted(request))
    if form.is_valid():
        try:
            if has_password:
                if authenticate(request, username=request.user.username, **form.cleaned_data) != request.user:
                    raise Refused(_("That is not your password."))
            elif form.cleaned_data["name"] != request.user.username:
                raise Refused(_("That is not your user name."))
            elif not is_recent(request):
                return redirect_to_login(request.path)
            is_done = request_deletion(request.user)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            logout(request)
            messages.success(request, DELETED if is_done else BEING_DELETED)
            return redirect("login")
    return show(request, "own_data", form=form)


@private
@require_safe
def download(request: UserRequest) -> Any:
    return StreamingHttpResponse(
        takeout(request.user) if request.method == "GET" else [],
        content_type="application/zip",
        headers={"Content-Disposition": 'attachment; filename="mailfilter.zip"'},
    )
