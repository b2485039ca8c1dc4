"""The one way into a session, whatever proved who is asking, and the record that it leaves."""

import time
import unicodedata
from datetime import timedelta
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.account.utils import perform_login
from allauth.core.exceptions import ImmediateHttpResponse
from django.contrib import messages
from django.contrib.auth import login, logout
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from mailfilter.models import SignIn
from mailfilter.triage.accounts.sessions import record_sign_in

SIGN_IN_ID = "sign_in_id"
METHOD = "sign_in_method"
_SIGNED_IN_AT = "signed_in_at"
RECENT = timedelta(minutes=15)
VOUCHED_FOR = timedelta(days=1)
"""Then the provider or directory is asked again, since it does not tell us when someone leaves."""
_TOO_MANY_CODES = _("Too many wrong codes. Try again in 15 minutes.")
_NOTICES = {
    "mfa/messages/totp_activated.txt": _("The authenticator app is added."),
    "mfa/messages/totp_deactivated.txt": _("The authenticator app is removed."),
    "mfa/messages/webauthn_added.txt": _("The passkey is added."),
    "mfa/messages/webauthn_removed.txt": _("The passkey is removed."),
}


def enter(request: HttpRequest, user: User, method: str, next_url: str | None = None) -> HttpResponse:
    """Sign the user in, or first ask for their second factor."""
    logout(request)
    request.session[METHOD] = method
    response: HttpResponse = perform_login(request, user, redirect_url=next_url)
    return response


def refuse(request: HttpRequest, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("login")


def is_recent(request: HttpRequest) -> bool:
    """A new sign-in is the one proof that every user can give, with or without a password."""
    return bool(time.time() - request.session.get(_SIGNED_IN_AT, 0) < RECENT.total_seconds())


def record(request: HttpRequest, user: User, outcome: str, method: str, second_factor: str = "") -> SignIn:
    address, agent = request.META.get("REMOTE_ADDR", ""), request.headers.get("User-Agent", "")
    return record_sign_in(user, outcome, method, second_factor, ip_address=address, user_agent=agent)


def record_wrong_password(request: HttpRequest, name: str) -> None:
    users = User.objects.filter(username__iexact=name)
    if not (user := users.filter(username=name).first() or users.first()):
        return
    outcome = SignIn.Outcome.WRONG_PASSWORD if user.is_active else SignIn.Outcome.DISABLED
    if getattr(request, "axes_locked_out", False):
        outcome = SignIn.Outcome.LOCKED_OUT
    record(request, user, outcome, SignIn.Method.PASSWORD)


def name_to_lock(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """A directory ignores case, so each spelling of a name must not get attempts of its own."""
    name = (credentials or request.POST).get("username") or ""
    return unicodedata.normalize("NFKC", str(name)).strip().casefold()


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": _TOO_MANY_CODES,
        "rate_limited": _TOO_MANY_CODES,
    }

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        record(request, user, SignIn.Outcome.DISABLED, request.session[METHOD])
        logout(request)
        return refuse(request, str(_("This account is disabled.")))

    def login(self, request: HttpRequest, user: User) -> None:
        # They may have been disabled while they looked for their code.
        if not user.is_active:
            raise ImmediateHttpResponse(self.respond_user_inactive(request, user))
        # Always this backend, since it is the one that ends a disabled user's session.
        login(request, user, "django.contrib.auth.backends.ModelBackend")

    def post_login(
        self, request: HttpRequest, user: User, *, redirect_url: str | None, **rest: Any
    ) -> HttpResponse:
        steps = get_authentication_records(request, user)
        factor = next((step["type"] for step in steps if step["method"] == "mfa"), "")
        sign_in = record(request, user, SignIn.Outcome.SIGNED_IN, request.session[METHOD], factor)
        request.session[SIGN_IN_ID], request.session[_SIGNED_IN_AT] = sign_in.pk, time.time()
        if sign_in.method in (SignIn.Method.SSO, SignIn.Method.LDAP):
            request.session.set_expiry(VOUCHED_FOR)
        return HttpResponseRedirect(redirect_url or reverse("home"))

    def add_message(
        self, request: HttpRequest, level: int, template: str = "", *rest: Any, **more: Any
    ) -> None:
        if notice := _NOTICES.get(template):
            messages.add_message(request, level, str(notice))
