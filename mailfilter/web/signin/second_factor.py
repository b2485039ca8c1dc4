"""Fitting django-allauth's second factors to the site, and holding back those who must add one."""

from collections.abc import Callable
from typing import Any

from allauth.core import context
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa import signals
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from mailfilter.models import SignIn
from mailfilter.triage.accounts.admitting import lacks_required_factor
from mailfilter.triage.accounts.sessions import end_sessions
from mailfilter.triage.core import encryption

from ..access import UserRequest, private
from .entering import METHOD, is_recent, record

View = Callable[..., HttpResponse]
_KEY_CHANGED = _("The site’s secret key has changed. Ask the admin to reset your second factor.")
_OPEN_WITHOUT_FACTOR = {
    *("login", "logout", "sso", "openid_connect_callback", "set-password", "digest-rescue"),
    *("second-factor-required", "mfa_activate_totp", "mfa_add_webauthn"),
}


class FactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": _("That is wrong, or has been used. Try again.")
    }

    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return encryption.decrypt(encrypted_text)
        except encryption.KeyChanged:
            messages.error(context.request, str(_KEY_CHANGED))
            page = "mfa_index" if context.request.user.is_authenticated else "mfa_authenticate"
            raise ImmediateHttpResponse(redirect(page)) from None

    def generate_authenticator_name(self, user: User, type: str) -> str:
        return str(_("Passkey"))


def allauth_view(path: str) -> View:
    """Imported on first use: with FIDO2 these take 12 MB, which a site without second factors is spared."""

    @sensitive_post_parameters()
    def view(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response: HttpResponse = import_string(f"allauth.mfa.{path}")(request, **arguments)
        return response

    return view


def managing(path: str, *, is_page: bool = True) -> View:
    """Not for whoever finds a browser that was left signed in."""
    inner = allauth_view(path) if is_page else require_POST(allauth_view(path))

    @private
    def view(request: UserRequest, **arguments: Any) -> HttpResponse:
        if not is_recent(request):
            return redirect_to_login(request.path if is_page else reverse("mfa_index"))
        return inner(request, **arguments)

    return view


@private
@require_safe
def required(request: UserRequest) -> HttpResponse:
    return render(request, "mfa/required.html") if lacks_required_factor(request.user) else redirect("home")


class RequireSecondFactor(MiddlewareMixin):
    """At every request, so that it also holds in Django's admin and for sessions that are already open."""

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        route = request.resolver_match
        if settings.SESSION_COOKIE_NAME not in request.COOKIES or not route:
            return None
        if route.namespace == "api" or route.view_name in _OPEN_WITHOUT_FACTOR:
            return None
        if not (isinstance(request.user, User) and lacks_required_factor(request.user)):
            return None
        page = reverse("second-factor-required")
        return HttpResponseClientRedirect(page) if HtmxDetails(request) else redirect(page)


@receiver(signals.authenticator_added)
def _end_sessions_without_it(
    request: HttpRequest, user: User, authenticator: Authenticator, **rest: Any
) -> None:
    # Recovery codes come with a user's first factor.
    if authenticator.type == Authenticator.Type.RECOVERY_CODES:
        end_sessions(user, but=request.session.session_key)


@receiver(signals.authentication_failed)
def _record_wrong_code(request: HttpRequest, user: User, **rest: Any) -> None:
    record(request, user, SignIn.Outcome.WRONG_CODE, request.session[METHOD])
