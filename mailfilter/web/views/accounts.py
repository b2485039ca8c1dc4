"""Signing in, claiming a new site, and choosing a password by a link from staff."""

from http import HTTPStatus
from typing import Any

from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from mailfilter.triage.accounts.first_admin import claim_site, is_claimed, key_opens_setup

from ..forms import posted
from ..staff_notices import staff_notices


class Login(LoginView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(is_claimed=is_claimed(), **kwargs)


@never_cache
@sensitive_post_parameters()
def setup(request: HttpRequest, key: str) -> HttpResponse:
    if key_opens_setup(key):
        form: UserCreationForm[User] = UserCreationForm(posted(request))
        if not form.is_valid():
            return render(request, "registration/setup.html", {"form": form})
        user = form.save(commit=False)
        if claim_site(key, user):
            login(request, user, "django.contrib.auth.backends.ModelBackend")
            return redirect("home")
    context = {"is_claimed": is_claimed()}
    return render(request, "registration/setup_closed.html", context, status=HTTPStatus.NOT_FOUND)


class SetPassword(PasswordResetConfirmView):
    template_name = "registration/set_password.html"
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"
    success_url = reverse_lazy("home")

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        notice = " ".join(staff_notices(self.user)) if self.user and self.validlink else ""
        return super().get_context_data(reset_notice=notice, **kwargs)
