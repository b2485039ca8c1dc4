"""Choosing a password by a link from staff, and telling the user of every reset."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest
from django.urls import reverse_lazy
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from mailfilter.models import StaffAction
from mailfilter.triage.staffing import password_resets

REMINDED_FOR = timedelta(days=14)
RESETS_SHOWN = 5


class SetPassword(PasswordResetConfirmView):
    template_name = "registration/set_password.html"
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"
    success_url = reverse_lazy("home")

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        notice = " ".join(reset_notices(self.user)) if self.user and self.validlink else ""
        return super().get_context_data(reset_notice=notice, **kwargs)


def reset_notices(user: User) -> list[str]:
    """Not only the last: whoever used one link must reset again to let the user back in."""
    return [_notice(reset) for reset in password_resets(user)[:RESETS_SHOWN]]


def remind_of_resets(request: HttpRequest, user: User) -> None:
    """At every sign-in for a while, as the first may not have been the user's own."""
    for reset in password_resets(user).filter(created_at__gt=timezone.now() - REMINDED_FOR)[:RESETS_SHOWN]:
        messages.warning(request, _notice(reset))


def _notice(reset: StaffAction) -> str:
    moment = timezone.localtime(reset.created_at)
    when = f"{date_format(moment, 'DATETIME_FORMAT')} ({moment.tzname()})"
    return _("%(name)s reset your password on %(when)s.") % {"name": reset.staff_name, "when": when}
