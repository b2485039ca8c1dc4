"""Passwords that an LDAP directory checks. Only a site that has one imports this."""

import logging
from typing import Any

import ldap
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django_auth_ldap.backend import LDAPBackend, ldap_error
from django_auth_ldap.config import LDAPSearch

from mailfilter.models import SignIn
from mailfilter.triage.accounts.admitting import user_of_directory_name
from mailfilter.triage.core.errors import Refused

TIMEOUT_SECONDS = 5

_log = logging.getLogger(__name__)


class DirectoryBackend(LDAPBackend):  # type: ignore[misc]
    @property
    def default_settings(self) -> dict[str, Any]:
        directory = settings.LDAP_DIRECTORY or {}
        options = {
            ldap.OPT_REFERRALS: 0,
            ldap.OPT_NETWORK_TIMEOUT: TIMEOUT_SECONDS,
            ldap.OPT_TIMEOUT: TIMEOUT_SECONDS,
        }
        if directory["ca_file"]:
            # The last makes the one before it count.
            options |= {ldap.OPT_X_TLS_CACERTFILE: directory["ca_file"], ldap.OPT_X_TLS_NEWCTX: 0}
        return {
            "SERVER_URI": directory["url"],
            "START_TLS": directory["start_tls"],
            "CONNECTION_OPTIONS": options,
            "BIND_DN": directory["bind_dn"],
            "BIND_PASSWORD": directory["bind_password"],
            "USER_SEARCH": LDAPSearch(directory["base"], ldap.SCOPE_SUBTREE, directory["filter"], ["1.1"]),
            "ALWAYS_UPDATE_USER": False,
        }

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        try:
            user: User | None = super().authenticate(request, **credentials)
        except Refused as refusal:
            messages.error(request, str(refusal), fail_silently=True)
            return None
        if not (user and user.is_active):
            return None
        user.sign_in_method = SignIn.Method.LDAP  # type: ignore[attr-defined]
        return user

    def get_or_build_user(self, username: str, ldap_user: Any) -> tuple[User, bool]:
        return user_of_directory_name(username), False


@receiver(ldap_error, sender=DirectoryBackend)
def _report(request: HttpRequest, exception: Exception, **rest: Any) -> None:
    """The attempt still counts, or the site's own passwords could be guessed while the directory is down."""
    _log.warning("The directory could not be asked: %r", exception)
    messages.error(
        request,
        _("The directory could not be asked about your password. Tell the admin."),
        fail_silently=True,
    )
