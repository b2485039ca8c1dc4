"""Single sign-on by OpenID Connect. Only a site that has a provider imports this."""

import logging
from typing import Any

from allauth.account.utils import get_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect.views import callback
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from requests import RequestException

from mailfilter.models import SignIn
from mailfilter.triage.accounts.admitting import user_of_subject
from mailfilter.triage.core.errors import Refused

from .entering import enter, refuse

_log = logging.getLogger(__name__)


@never_cache
@require_GET
def begin(request: HttpRequest, provider_id: str) -> HttpResponse:
    """By a link: after a form, the page's CSP would stop each of the provider's redirects."""
    provider = get_adapter().get_provider(request, provider_id)
    # Someone who is signed in is here to prove it again, so the provider must really ask.
    asking = {"prompt": "login"} if request.user.is_authenticated else {}
    try:
        response: HttpResponse = provider.redirect(
            request, "login", get_next_redirect_url(request), auth_params=asking
        )
    except (RequestException, KeyError) as error:
        return _failed(request, error)
    return response


def _failed(request: HttpRequest, cause: object) -> HttpResponse:
    _log.warning("Single sign-on failed: %.300r", cause)
    return refuse(request, _("Single sign-on was cancelled or failed. Try again, or ask the admin."))


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Takes over here, as allauth would go on to a sign-up form on which people choose their address."""
        account = sociallogin.account
        # OpenID Connect Core 5.3.2
        if account.extra_data.get("id_token", {}).get("sub") != account.uid:
            raise ImmediateHttpResponse(_failed(request, "the ID token is missing, or has another subject"))
        address = next((one.email for one in sociallogin.email_addresses if one.verified), "")
        try:
            user = user_of_subject(account.provider, account.uid, address)
        except Refused as refusal:
            raise ImmediateHttpResponse(refuse(request, str(refusal))) from None
        raise ImmediateHttpResponse(
            enter(request, user, SignIn.Method.SSO, sociallogin.get_redirect_url(request))
        )

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: Any = None,
        exception: Any = None,
        extra_context: Any = None,
    ) -> None:
        raise ImmediateHttpResponse(
            _failed(request, exception or request.GET.get("error") or "no such sign-in was begun")
        )


_OURS = {"provider_id": (settings.OIDC_PROVIDER or {})["provider_id"]}
urlpatterns = [
    path("login/sso/", begin, _OURS, name="sso"),
    path("login/sso/callback/", never_cache(callback), _OURS, name="openid_connect_callback"),
]
