"""Signing in, and claiming a new site."""

from http import HTTPStatus
from typing import Any

from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from mailfilter.triage.accounts.first_admin import claim_site, is_claimed, key_opens_setup

from ..forms import posted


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
