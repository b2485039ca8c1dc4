"""Sign in with Google or Microsoft: going there and coming back, or showing a code to enter there."""

from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from mailfilter.imap.errors import ImapFailure
from mailfilter.models import MailAccount
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.sync import signing_in

from ..access import UserRequest, private
from ..forms import errors_of
from ..responses import not_yet
from .mail_accounts import after_connecting
from .mail_failures import advice_on
from .mail_forms import SignInForm
from .pages import show

_KEPT = "mail_sign_in"
Step = Callable[[UserRequest], HttpResponse]


def _step(view: Step) -> Step:
    """A failure leads back to the accounts, as a notice."""

    @wraps(view)
    @sensitive_variables()
    def step(request: UserRequest) -> HttpResponse:
        try:
            return view(request)
        except Refused as refusal:
            messages.error(request, str(refusal))
        except ImapFailure as failure:
            messages.error(request, advice_on(failure.cause, failure.alert))
        return _go(request, reverse("mail-accounts"))

    return private(step)


@_step
@require_POST
def begin(request: UserRequest) -> HttpResponse:
    form = SignInForm(request.POST)
    if not form.is_valid():
        raise Refused(errors_of(form))
    path = reverse("mail-account-signed-in")
    back_to = settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)
    sign_in = signing_in.begin(request.user, form.provider_key(), form.cleaned_data["address"], back_to)
    request.session[_KEPT] = sign_in.sealed()
    return redirect("mail-account-code") if sign_in.user_code else _go(request, sign_in.url)


@_step
@require_GET
def come_back(request: UserRequest) -> HttpResponse:
    sign_in = signing_in.unseal(request.session.pop(_KEPT, ""))
    state, code = request.GET.get("state", ""), request.GET.get("code", "")
    return _done(request, *signing_in.finish(request.user, sign_in, state, code))


@_step
def device_code(request: UserRequest) -> HttpResponse:
    sign_in = signing_in.unseal(request.session.get(_KEPT, ""))
    if request.method == "POST" or not sign_in.user_code:
        del request.session[_KEPT]
        outcome = signing_in.poll(request.user, sign_in)
        if not isinstance(outcome, signing_in.SignIn):
            return _done(request, *outcome)
        request.session[_KEPT] = outcome.sealed()
        if HtmxDetails(request):
            return not_yet()
    return show(request, "mail_code", sign_in=sign_in)


def _done(request: UserRequest, account: MailAccount, is_new: bool) -> HttpResponse:
    if is_new:
        return _go(request, after_connecting(request, account)["Location"])
    messages.success(request, _("Signed in. Syncing goes on from where it stopped."))
    return _go(request, reverse("mail-account", args=[account.pk]))


def _go(request: UserRequest, url: str) -> HttpResponse:
    """As a whole page. Led by a script, the browser may also follow the provider on to a firm's own login."""
    return HttpResponseClientRedirect(url) if HtmxDetails(request) else redirect(url)
