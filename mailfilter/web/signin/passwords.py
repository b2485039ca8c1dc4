"""Signing in, claiming a new site, and choosing a password by a link from staff."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from mailfilter.models import SignIn
from mailfilter.triage.accounts.first_admin import claim_site, is_claimed, key_opens_setup

from ..forms import posted
from ..staff_notices import staff_notices
from .entering import enter, record_wrong_password


class Login(LoginView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        provider_name = settings.OIDC_PROVIDER and settings.OIDC_PROVIDER["name"]
        return super().get_context_data(is_claimed=is_claimed(), provider_name=provider_name, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        user = form.get_user()
        method = getattr(user, "sign_in_method", SignIn.Method.PASSWORD)
        return enter(self.request, user, method, self.get_success_url())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        if form.has_error(NON_FIELD_ERRORS):
            record_wrong_password(self.request, form.cleaned_data["username"])
        return super().form_invalid(form)


@never_cache
@sensitive_post_parameters()
def setup(request: HttpRequest, key: str) -> HttpResponse:
    if key_opens_setup(key):
        form: UserCreationForm[User] = UserCreationForm(posted(request))
        if not form.is_valid():
            return render(request, "registration/setup.html", {"form": form})
        user = form.save(commit=False)
        if claim_site(key, user):
            return enter(request, user, SignIn.Method.LINK)
    context = {"is_claimed": is_claimed()}
    return render(request, "registration/setup_closed.html", context, status=HTTPStatus.NOT_FOUND)


class SetPassword(PasswordResetConfirmView):
    template_name = "registration/set_password.html"
    success_url = reverse_lazy("home")

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        super().form_valid(form)
        return enter(self.request, form.user, SignIn.Method.LINK)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        notice = " ".join(staff_notices(self.user)) if self.user and self.validlink else ""
        return super().get_context_data(reset_notice=notice, **kwargs)
