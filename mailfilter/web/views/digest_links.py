"""A digest's Not spam link, which needs no sign-in. Scanners follow links, so only the button acts."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from mailfilter.triage.accounts import digests


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def rescue(request: HttpRequest, key: str) -> HttpResponse:
    message = digests.message_behind(key)
    if message and request.method == "POST":
        digests.rescue(message)
        return redirect("digest-rescue", key)
    return render(request, "mail/rescue.html", {"message": message}, status=200 if message else 404)
