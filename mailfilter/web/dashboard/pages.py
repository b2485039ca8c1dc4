"""What the dashboard's pages share: who may see them, and their frame."""

from collections.abc import Callable
from typing import TypeVar

from django.contrib.auth.decorators import login_required, user_passes_test
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

View = TypeVar("View", bound=Callable[..., HttpResponse])


class StaffRequest(HttpRequest):
    """A request that has passed `staff_only`."""

    user: User


def staff_only(view: View) -> View:
    """A visitor is sent to sign in, and any other user is refused. Kept out of caches."""
    return never_cache(login_required(user_passes_test(_require_staff)(view)))


def _require_staff(user: AbstractBaseUser | AnonymousUser) -> bool:
    if not (isinstance(user, User) and user.is_staff):
        raise PermissionDenied
    return True


def show(request: StaffRequest, template: str, **context: object) -> HttpResponse:
    return render(request, f"dashboard/{template}.html", {"section": "dashboard", **context})
