"""Opting out of the shared model, and closing the notice that tells of it."""

from functools import partial

from django import forms
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from mailfilter.triage.accounts.sharing_choice import choose_sharing, note_told, participation_of

from ..access import UserRequest, private
from ..forms import attempt, posted
from ..responses import back
from .pages import show


class SharingForm(forms.Form):
    shares_learning = forms.BooleanField(required=False)


@private
def page(request: UserRequest) -> HttpResponse:
    participation = participation_of(request.user)
    form = SharingForm(posted(request), initial={"shares_learning": participation.shares_learning})
    if attempt(request, form, partial(_save, request.user)):
        return redirect("sharing")
    return show(request, "sharing", form=form, participation=participation)


@private
@require_POST
def dismiss(request: UserRequest) -> HttpResponse:
    note_told(request.user)
    return back(request)


def _save(owner: User, shares_learning: bool) -> str:
    choose_sharing(owner, shares_learning)
    return _("Settings saved.")
