"""One's second factors, recent sign-ins and open sessions."""

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from mailfilter.triage.accounts.sessions import end_sessions, sessions_of

from ..access import UserRequest, private
from ..paging import paged
from ..signin.entering import SIGN_IN_ID
from .pages import show


@private
@require_safe
def page(request: UserRequest) -> HttpResponse:
    factors = Authenticator.objects.filter(user=request.user).order_by("pk")
    sessions = sessions_of(request.user)
    sessions.pop(request.session.session_key or "", None)
    return show(
        request,
        "security",
        app=factors.filter(type=Authenticator.Type.TOTP).first(),
        passkeys=factors.filter(type=Authenticator.Type.WEBAUTHN),
        has_codes=factors.filter(type=Authenticator.Type.RECOVERY_CODES).exists(),
        links=SocialAccount.objects.filter(user=request.user),
        other_sessions=[data.get(SIGN_IN_ID) for data in sessions.values()],
        this_session=request.session.get(SIGN_IN_ID),
        page=paged(request, request.user.sign_ins.order_by("-pk")),
    )


@private
@require_POST
def sign_out_others(request: UserRequest) -> HttpResponse:
    end_sessions(request.user, but=request.session.session_key)
    messages.success(request, _("Your other browsers are signed out."))
    return redirect("mfa_index")
