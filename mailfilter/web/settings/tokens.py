"""Creating and revoking API tokens."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_variables
from django.views.decorators.http import require_POST

from mailfilter.models import TokenScope
from mailfilter.triage.accounts.api_tokens import LONGEST_NAME, issue_token, revoke_token

from ..access import UserRequest, private
from ..forms import posted
from ..paging import paged
from .pages import show


class TokenForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("What is it for?"),
        max_length=LONGEST_NAME,
        widget=forms.TextInput({"autocomplete": "off"}),
        error_messages={"required": gettext_lazy("Give the token a name.")},
    )
    scope = forms.ChoiceField(
        label=gettext_lazy("What may it do?"),
        choices=TokenScope.choices,
        initial=TokenScope.WRITE,
        required=False,
    )
    days = forms.TypedChoiceField(
        label=gettext_lazy("Expires"),
        choices={
            "": gettext_lazy("No expiry"),
            "7": gettext_lazy("In a week"),
            "30": gettext_lazy("In 30 days"),
            "365": gettext_lazy("In a year"),
        },
        coerce=int,
        empty_value=None,
        required=False,
    )

    def clean_scope(self) -> str:
        return str(self.cleaned_data["scope"] or TokenScope.WRITE)


@private
@sensitive_variables("secret")
def page(request: UserRequest) -> HttpResponse:
    form, secret = TokenForm(posted(request)), ""
    if form.is_valid():
        # Shown in this reply: to survive a redirect, it would have to be stored in the session or a cookie.
        form, secret = TokenForm(), issue_token(request.user, **form.cleaned_data)
    tokens = paged(request, request.user.api_tokens.order_by("-pk"))
    return show(request, "tokens", form=form, secret=secret, page=tokens)


@private
@require_POST
def revoke(request: UserRequest, token_id: int) -> HttpResponse:
    if not revoke_token(request.user, token_id):
        raise Http404
    messages.success(request, _("The token is revoked."))
    return redirect("api-tokens")
