"""Replies that several views share."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme


def back(request: HttpRequest) -> HttpResponse:
    """Return to the page that the form names in `next`."""
    target = request.POST.get("next", "")
    is_ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
    return redirect(target if is_ours else "home")


def not_yet() -> HttpResponse:
    """Tells a polling part of the page to stay as it is and ask again."""
    return HttpResponse(status=HTTPStatus.NO_CONTENT)
