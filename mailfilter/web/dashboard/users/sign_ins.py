"""The site's rules for signing in, and everyone's recent sign-ins."""

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from mailfilter.models import SignIn, SignInPolicy
from mailfilter.triage.accounts import staffing

from ...forms import attempt, posted
from ...paging import paged
from ..pages import StaffRequest, show, staff_only


class PolicyForm(forms.Form):
    second_factor_for = forms.ChoiceField(
        label=_("Who must have a second factor"), choices=SignInPolicy.Who.choices
    )
    makes_accounts = forms.BooleanField(required=False)


@staff_only
def page(request: StaffRequest) -> HttpResponse:
    def save(second_factor_for: str, makes_accounts: bool) -> str:
        staffing.set_sign_in_policy(request.user, second_factor_for, makes_accounts)
        return str(_("The rules for signing in are saved."))

    form = PolicyForm(posted(request), initial=forms.model_to_dict(SignInPolicy.current()))
    if attempt(request, form, save):
        return redirect("dashboard-sign-ins")
    return show(
        request,
        "users_sign_ins",
        form=form,
        knows_outsiders=bool(settings.OIDC_PROVIDER or settings.LDAP_DIRECTORY),
        page=paged(request, SignIn.objects.select_related("user").order_by("-pk")),
    )
