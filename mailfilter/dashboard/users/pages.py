"""The replies that the pages about users share."""

from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from mailfilter.triage.accounts import staffing

from ..access import StaffRequest


def show(request: StaffRequest, template: str, **context: object) -> HttpResponse:
    return render(request, f"dashboard/{template}.html", {"section": "dashboard", **context})


def done(request: StaffRequest, user: User, notice: str) -> HttpResponse:
    messages.success(request, notice)
    return redirect("dashboard-user", user.pk)


def show_link(request: StaffRequest, user: User, key: staffing.PasswordKey) -> HttpResponse:
    """In the reply itself, so that the link is stored nowhere."""
    link = request.build_absolute_uri(reverse("set-password", args=[key.uidb64, key.token]))
    days = timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT).days
    return show(request, "users_link", account=user, link=link, days=days)
