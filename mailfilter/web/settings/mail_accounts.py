"""Connecting a mailbox on an IMAP server, and changing or ending that connection."""

from functools import partial

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables
from django.views.decorators.http import require_POST

from mailfilter.models import MailAccount
from mailfilter.triage.sync import mail_accounts

from ..access import UserRequest, private
from ..forms import posted
from ..responses import not_yet
from .mail_forms import NewAccountForm, PasswordForm, ServerForm
from .pages import show


@private
@sensitive_post_parameters()
@sensitive_variables()
def page(request: UserRequest) -> HttpResponse:
    form, is_tested = NewAccountForm(posted(request)), False
    if form.is_valid():
        account = form.account_of(request.user)
        if "test" in request.POST:
            is_tested = form.signs_in(partial(mail_accounts.check_connection, account))
        elif form.signs_in(partial(mail_accounts.add_account, account)):
            return after_connecting(request, account)
    accounts = request.user.mail_accounts.order_by("pk")
    providers = settings.OAUTH_PROVIDERS.values()
    return show(
        request, "mail_accounts", form=form, is_tested=is_tested, accounts=accounts, providers=providers
    )


def after_connecting(request: UserRequest, account: MailAccount) -> HttpResponse:
    messages.success(request, _("Connected. Nothing on the server changes until you turn moving on."))
    return redirect("mail-account", account.pk)


@private
@require_POST
def preset(request: UserRequest) -> HttpResponse:
    """The server's fields for the address so far. They are left alone until its provider changes."""
    form = NewAccountForm.filled_in_for(request.POST.get("username", ""))
    if (form.preset.key if form.preset else "") == request.POST.get("preset", ""):
        return not_yet()
    return render(request, "settings/mail_preset.html", {"form": form})


@private
@sensitive_post_parameters()
@sensitive_variables()
def change_server(request: UserRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(request.user.mail_accounts, pk=account_id)
    form = ServerForm(posted(request), account)
    if form.is_valid() and form.signs_in(
        partial(mail_accounts.change_server, account, form.account_of(request.user))
    ):
        messages.success(request, _("The new details work, and are saved."))
        return redirect("mail-account", account.pk)
    return show(request, "mail_server", form=form, account=account)


@private
@sensitive_post_parameters()
@sensitive_variables()
def change_password(request: UserRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(request.user.mail_accounts, pk=account_id)
    form = PasswordForm(posted(request))
    if not form.signs_in(partial(mail_accounts.change_password, account)):
        return show(request, "mail_password", form=form, account=account)
    messages.success(request, _("The new password works, and is saved."))
    return redirect("mail-account", account.pk)


@private
@require_POST
def set_moving(request: UserRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(request.user.mail_accounts, pk=account_id)
    mail_accounts.set_moving(account, request.POST.get("moving") == "on")
    messages.success(request, _("Moving is on.") if account.is_moving else _("Moving is off."))
    return redirect("mail-account", account.pk)


@private
@require_POST
def retry(request: UserRequest, account_id: int) -> HttpResponse:
    mail_accounts.retry_now(get_object_or_404(request.user.mail_accounts, pk=account_id))
    return redirect("mail-account", account_id)


@private
def disconnect(request: UserRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(request.user.mail_accounts, pk=account_id)
    if request.method != "POST":
        return show(request, "mail_disconnect", account=account)
    mail_accounts.remove_account(account)
    messages.success(request, _("Disconnected %(name)s.") % {"name": account.username})
    return redirect("mail-accounts")
