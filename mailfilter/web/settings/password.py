"""Changing one's own password."""

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters

from mailfilter.triage.accounts.api_tokens import revoke_tokens

from ..access import UserRequest, private
from ..forms import posted
from ..staff_notices import staff_notices
from .pages import show


class PasswordForm(PasswordChangeForm):
    revokes_tokens = forms.BooleanField(
        label=gettext_lazy("Also revoke my API tokens"), required=False, initial=True
    )


@private
@sensitive_post_parameters()
def page(request: UserRequest) -> HttpResponse:
    form = PasswordForm(request.user, posted(request))
    if not request.user.api_tokens.exists():
        del form.fields["revokes_tokens"]
    if not form.is_valid():
        return show(request, "password", form=form, notices=staff_notices(request.user))
    update_session_auth_hash(request, form.save())
    if form.cleaned_data.get("revokes_tokens"):
        revoke_tokens(request.user)
    messages.success(request, _("Your password is changed, and your other browsers are signed out."))
    return redirect("password")
