"""Telling a user when staff have done something that could let someone else at their mail."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from mailfilter.models import StaffAction
from mailfilter.triage.accounts.staffing import actions_to_tell

REMINDED_FOR = timedelta(days=14)
MOST_SHOWN = 5


def staff_notices(user: User) -> list[str]:
    """Not only the last: whoever used one link must reset again to let the user back in."""
    return [_notice(action) for action in actions_to_tell(user)[:MOST_SHOWN]]


def remind(request: HttpRequest, user: User) -> None:
    """At every sign-in for a while, as the first may not have been the user's own."""
    for action in actions_to_tell(user).filter(created_at__gt=timezone.now() - REMINDED_FOR)[:MOST_SHOWN]:
        messages.warning(request, _notice(action))


def _notice(action: StaffAction) -> str:
    moment = timezone.localtime(action.created_at)
    facts = {
        "name": action.staff_name,
        "when": f"{date_format(moment, 'DATETIME_FORMAT')} ({moment.tzname()})",
    }
    if action.addresses_removed:
        facts["addresses"] = action.addresses_removed
        return _("%(name)s took %(addresses)s from your account on %(when)s.") % facts
    return _("%(name)s reset your password on %(when)s.") % facts
