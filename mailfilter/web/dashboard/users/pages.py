"""The replies that the pages about users share."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from mailfilter.triage.accounts import staffing
from mailfilter.triage.accounts.inviting import Inviter

from ..pages import StaffRequest, show


def done(request: StaffRequest, user: User, notice: str) -> HttpResponse:
    messages.success(request, notice)
    return redirect("dashboard-user", user.pk)


def show_link(request: StaffRequest, user: User, key: staffing.PasswordKey) -> HttpResponse:
    """In the reply itself, so that the link is stored nowhere."""
    link = request.build_absolute_uri(key.path)
    return show(request, "users_link", account=user, link=link, days=staffing.link_days())


def hand_over(
    request: StaffRequest, user: User, key: staffing.PasswordKey, *, by_mail: bool, is_invitation: bool
) -> HttpResponse:
    """A link that is mailed is not shown. One that could not be is, so that it is never lost."""
    if Inviter(by_mail).send(user, key, is_invitation=is_invitation):
        return done(request, user, _("The link is sent by mail."))
    if by_mail:
        messages.error(request, _("The mail could not be sent, so pass on what follows yourself."))
    return show_link(request, user, key)
