"""Who is asking, and what is theirs."""

from collections.abc import Callable
from typing import TypeVar

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache

from mailfilter.models import Action, MailImport, Message

View = TypeVar("View", bound=Callable[..., HttpResponse])
Owned = TypeVar("Owned", Action, MailImport, Message)


class UserRequest(HttpRequest):
    """A request that has passed `private`."""

    user: User


def private(view: View) -> View:
    """For a signed-in user, and kept out of caches."""
    return never_cache(login_required(view))


def owned(request: UserRequest, model: type[Owned], row_id: int) -> Owned:
    """Another user's row is not found, whoever asks."""
    return get_object_or_404(model, owner=request.user, pk=row_id)
