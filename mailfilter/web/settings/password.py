"""Changing one's own password."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from ..access import UserRequest, private
from ..forms import posted
from ..staff_notices import staff_notices
from .pages import show


@private
@sensitive_post_parameters()
def page(request: UserRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, posted(request))
    if not form.is_valid():
        return show(request, "password", form=form, notices=staff_notices(request.user))
    update_session_auth_hash(request, form.save())
    messages.success(request, _("Your password is changed, and your other browsers are signed out."))
    return redirect("password")
