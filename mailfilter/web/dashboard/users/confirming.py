"""What staff do to an account after confirming it: GET asks, and POST acts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from mailfilter.models import StaffActionKind
from mailfilter.triage.accounts import staffing
from mailfilter.triage.accounts.inviting import mailing_address
from mailfilter.triage.core.errors import Refused

from ...forms import posted
from ..pages import StaffRequest, show, staff_only
from .forms import DeletionForm
from .pages import done, hand_over

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True, slots=True)
class Confirmation:
    perform: Callable[[User, User], staffing.PasswordKey | None]
    button: "StrOrPromise"
    effect: "StrOrPromise"
    notice: "StrOrPromise" = ""


CONFIRMATIONS: dict[str, Confirmation] = {
    StaffActionKind.DISABLE: Confirmation(
        staffing.disable,
        _("Disable the user"),
        _("They are signed out and cannot sign in, and their API tokens stop. Their data stays."),
        _("The user is disabled."),
    ),
    StaffActionKind.ENABLE: Confirmation(
        staffing.enable,
        _("Enable the user"),
        _("They can sign in and receive mail again, and their API tokens work."),
        _("The user is enabled."),
    ),
    StaffActionKind.RESET_PASSWORD: Confirmation(
        staffing.reset_password,
        _("Reset the password"),
        _(
            "Their password, sessions and API tokens end at once, and you get a link to pass on. "
            "They will be shown that you did this, and when."
        ),
    ),
    StaffActionKind.RENEW_LINK: Confirmation(
        staffing.renew_link,
        _("Make a new invitation link"),
        _("The earlier link stops working, and you get a new one to pass on."),
    ),
    StaffActionKind.REQUIRE_FACTOR: Confirmation(
        staffing.require_second_factor,
        _("Require a second factor"),
        _("No page opens for them until they have added an authenticator app or a passkey."),
        _("A second factor is required."),
    ),
    StaffActionKind.WAIVE_FACTOR: Confirmation(
        partial(staffing.require_second_factor, is_required=False),
        _("Stop requiring a second factor"),
        _("They keep any that they have, and the site’s own rule still holds."),
        _("A second factor is no longer required of this user."),
    ),
    StaffActionKind.RESET_FACTOR: Confirmation(
        staffing.reset_second_factor,
        _("Reset their second factor"),
        _("Their authenticator app, passkeys, recovery codes and sessions end. Check who is asking."),
        _("The second factor is reset."),
    ),
    StaffActionKind.REBUILD: Confirmation(
        staffing.rebuild_model,
        _("Rebuild the model"),
        _("Their labels are learned again from the start. None is lost."),
        _("The worker will rebuild the model."),
    ),
    StaffActionKind.RESET_MODEL: Confirmation(
        staffing.reset_model,
        _("Reset the model"),
        _("All their labels are forgotten. Mail, folders, rules and settings stay. This cannot be undone."),
        _("The model is reset."),
    ),
    StaffActionKind.DELETE: Confirmation(
        partial(staffing.delete_user, waits=False),
        _("Delete the user"),
        _("The account goes, with all its mail, labels, rules and tokens. This cannot be undone."),
        _("The user is deleted, with all their data."),
    ),
}
_GIVING_LINKS = (StaffActionKind.RESET_PASSWORD, StaffActionKind.RENEW_LINK)


@staff_only
def confirm(request: StaffRequest, user_id: int, kind: str) -> HttpResponse:
    user, confirmation = get_object_or_404(User, pk=user_id), CONFIRMATIONS[kind]
    data = posted(request)
    form = DeletionForm(data, user.username) if kind == StaffActionKind.DELETE else forms.Form(data)
    if reason := staffing.refusal(request.user, user, kind):
        return _refused(request, user, reason)
    if not form.is_valid():
        return show(
            request,
            "users_confirm",
            account=user,
            confirmation=confirmation,
            form=form,
            warning=_warning(kind),
            address=mailing_address(user) if kind in _GIVING_LINKS and user.is_active else "",
        )
    try:
        key = confirmation.perform(request.user, user)
    except Refused as refusal:
        return _refused(request, user, str(refusal))
    if key:
        is_invitation = kind == StaffActionKind.RENEW_LINK
        return hand_over(request, user, key, by_mail="by_mail" in request.POST, is_invitation=is_invitation)
    if kind == StaffActionKind.DELETE:
        is_left = User.objects.filter(pk=user_id).exists()
        notice = (
            _("The user is shut out, and their data is being deleted.") if is_left else confirmation.notice
        )
        messages.success(request, str(notice))
        return redirect("dashboard-users")
    return done(request, user, str(confirmation.notice))


def _warning(kind: str) -> "StrOrPromise":
    if kind in (StaffActionKind.RESET_MODEL, StaffActionKind.RESET_FACTOR):
        return _("They will be shown that you did this, and when.")
    if kind != StaffActionKind.DISABLE:
        return ""
    if settings.LMTP_FORWARD:
        return _("Their mail is still passed on to your mail server. To stop it, close their mailbox there.")
    return _("Mail that your mail server delivers here for them will bounce to its sender.")


def _refused(request: StaffRequest, user: User, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("dashboard-user", user.pk)
