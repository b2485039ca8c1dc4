"""Telling a user when staff have done something that could let someone else at their mail, or reset
their model."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from mailfilter.models import StaffAction, StaffActionKind
from mailfilter.triage.accounts.staffing import actions_to_tell, last_model_reset

REMINDED_FOR = timedelta(days=14)
MOST_SHOWN = 5


def staff_notices(user: User) -> list[str]:
    """Not only the last: whoever used one link must reset again to let the user back in."""
    actions = [*actions_to_tell(user)[:MOST_SHOWN], last_model_reset(user)]
    return [_notice(action) for action in actions if action]


def remind(request: HttpRequest, user: User) -> None:
    """At every sign-in for a while, as the first may not have been the user's own."""
    for action in actions_to_tell(user).filter(created_at__gt=timezone.now() - REMINDED_FOR)[:MOST_SHOWN]:
        messages.warning(request, _notice(action), fail_silently=True)


@receiver(user_logged_in)
def _remind_at_any_sign_in(request: HttpRequest, user: User, **kwargs: Any) -> None:
    remind(request, user)


def model_reset_notice(user: User) -> str:
    """For the mail lists: a user who stays signed in would otherwise only see the filter fail."""
    action = last_model_reset(user)
    return _notice(action) if action and action.created_at > timezone.now() - REMINDED_FOR else ""


def _notice(action: StaffAction) -> str:
    moment = timezone.localtime(action.created_at)
    facts = {
        "name": action.staff_name,
        "when": f"{date_format(moment, 'DATETIME_FORMAT')} ({moment.tzname()})",
    }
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
