"""The company's OpenID Connect provider and LDAP directory, where the admin has named them."""

from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from . import environment as env


def provider() -> dict[str, Any] | None:
    """As django-allauth describes an app."""
    if not env.text("MAILFILTER_OIDC_ISSUER"):
        return None
    issuer = env.secure_url("MAILFILTER_OIDC_ISSUER").removesuffix("/")
    return {
        # Stored with each subject, so that another provider's subject is never taken for it.
        "provider_id": issuer,
        "name": env.text("MAILFILTER_OIDC_NAME") or urlsplit(issuer).hostname,
        "client_id": _needed("MAILFILTER_OIDC_CLIENT_ID", "MAILFILTER_OIDC_ISSUER"),
        "secret": _needed("MAILFILTER_OIDC_CLIENT_SECRET", "MAILFILTER_OIDC_ISSUER"),
        "settings": {"server_url": issuer, "oauth_pkce_enabled": True},
    }


def directory() -> dict[str, Any] | None:
    if not (url := env.text("MAILFILTER_LDAP_URL")):
        return None
    parts = urlsplit(url)
    if parts.scheme not in ("ldap", "ldaps") or not parts.hostname:
        raise ImproperlyConfigured("MAILFILTER_LDAP_URL must look like ldaps://ldap.example.com.")
    condition = env.text("MAILFILTER_LDAP_FILTER", "(objectClass=*)")
    if condition[0] + condition[-1] != "()" or condition.count("(") != condition.count(")"):
        raise ImproperlyConfigured("MAILFILTER_LDAP_FILTER must look like (objectClass=person).")
    base = _needed("MAILFILTER_LDAP_BASE", "MAILFILTER_LDAP_URL")
    if not find_spec("django_auth_ldap"):
        raise ImproperlyConfigured("MAILFILTER_LDAP_URL needs the ldap extra: see docs/authentication.md.")
    attribute = env.text("MAILFILTER_LDAP_NAME_ATTRIBUTE", "uid")
    ca_file = env.existing_file("MAILFILTER_LDAP_CA_FILE")
    return {
        "url": url,
        "start_tls": parts.scheme == "ldap" and (bool(ca_file) or parts.hostname not in env.LOOPBACK),
        "ca_file": ca_file,
        "bind_dn": env.text("MAILFILTER_LDAP_BIND_DN"),
        "bind_password": env.text("MAILFILTER_LDAP_BIND_PASSWORD"),
        "base": base,
        "filter": f"(&({attribute}=%(user)s){condition.replace('%', '%%')})",
    }


def _needed(name: str, by: str) -> str:
    if not (value := env.text(name)):
        raise ImproperlyConfigured(f"{by} needs {name} too.")
    return value
