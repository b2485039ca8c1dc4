"""What every page needs from the request."""

from collections.abc import Callable
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

View = Callable[[HttpRequest], HttpResponse]


def readers_time_zone(get_response: View) -> View:
    """Show times in the zone that the browser's script has named in a cookie."""
    known_zones = available_timezones()

    def middleware(request: HttpRequest) -> HttpResponse:
        name = request.COOKIES.get("time_zone")
        with timezone.override(ZoneInfo(name) if name and name in known_zones else None):
            return get_response(request)

    return middleware


def whole_page_login(get_response: View) -> View:
    """When a session ends, go to the login page rather than swap it into part of another."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        htmx = HtmxDetails(request)
        if htmx and urlsplit(response.get("Location", "")).path == reverse("login"):
            return HttpResponseClientRedirect(redirect_to_login(htmx.current_url_abs_path or "/").url)
        return response

    return middleware
