"""Telling a user when staff have done something that could let someone else at their mail, or reset
their model."""

from datetime import datetime, timedelta
from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from mailfilter.models import SignIn, StaffAction, StaffActionKind
from mailfilter.triage.accounts.staffing import actions_to_tell, last_model_reset

from .signin.entering import METHOD

REMINDED_FOR = timedelta(days=14)


def staff_notices(user: User) -> list[str]:
    """Not only the last: whoever used one link must reset again to let the user back in."""
    actions = [*actions_to_tell(user), last_model_reset(user)]
    return [_notice(action) for action in actions if action]


@receiver(user_logged_in)
def _remind(request: HttpRequest, user: User, **kwargs: Any) -> None:
    """At every sign-in for a while, as the first may not have been the user's own, and after any absence."""
    method = request.session.get(METHOD, "")
    sign_ins = user.sign_ins.filter(outcome=SignIn.Outcome.SIGNED_IN).order_by("pk")
    previous = sign_ins.filter(method=method).last()
    last_here = previous.created_at if previous else user.date_joined
    since = min(last_here, timezone.now() - REMINDED_FOR)
    notices = [_notice(action) for action in actions_to_tell(user) if action.created_at > since]
    # Staff can give an account an address of their own, or use its invitation, and reset nothing.
    if method != SignIn.Method.SSO:
        for tie in SocialAccount.objects.filter(user=user, date_joined__gt=since):
            text = _("Single sign-on as %(address)s has opened this account since %(when)s.")
            address = tie.extra_data.get("userinfo", {}).get("email", tie.uid)
            notices.append(text % {"address": address, "when": _when(tie.date_joined)})
    by_link = sign_ins.filter(method=SignIn.Method.LINK, created_at__gt=last_here).last()
    if by_link and method in (SignIn.Method.SSO, SignIn.Method.LDAP):
        text = _("A link set a password for this account on %(when)s. If that was not you, tell the admin.")
        notices.append(text % {"when": _when(by_link.created_at)})
    for notice in notices:
        messages.warning(request, notice, fail_silently=True)


def model_reset_notice(user: User) -> str:
    """For the mail lists: a user who stays signed in would otherwise only see the filter fail."""
    action = last_model_reset(user)
    return _notice(action) if action and action.created_at > timezone.now() - REMINDED_FOR else ""


def _when(moment: datetime) -> str:
    moment = timezone.localtime(moment)
    return f"{date_format(moment, 'DATETIME_FORMAT')} ({moment.tzname()})"


def _notice(action: StaffAction) -> str:
    facts = {"name": action.staff_name, "when": _when(action.created_at)}
    if action.kind == StaffActionKind.RESET_MODEL:
        return _("%(name)s reset your model on %(when)s, so it has forgotten your earlier labels.") % facts
    if action.kind == StaffActionKind.RESET_FACTOR:
        return _("%(name)s reset your second factor on %(when)s.") % facts
    if action.kind == StaffActionKind.SHARE_ADDRESS:
        facts["addresses"] = action.addresses_added
        return _("%(name)s shared your address %(addresses)s with another user on %(when)s.") % facts
    if action.addresses_removed:
        facts["addresses"] = action.addresses_removed
        return _("%(name)s took %(addresses)s from your account on %(when)s.") % facts
    return _("%(name)s reset your password on %(when)s.") % facts
