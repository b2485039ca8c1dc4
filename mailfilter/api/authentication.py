"""Bearer tokens (RFC 6750). A session cookie is never enough, so the API needs no CSRF check."""

from typing import TypeVar, cast

from django.contrib.auth.models import User
from django.db.models import Model
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from mailfilter.models import ApiToken, TokenScope
from mailfilter.triage.accounts.api_tokens import find_token
from mailfilter.triage.core.errors import Refused

Row = TypeVar("Row", bound=Model)


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiToken]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if scheme.lower() != "bearer" or not secret:
            raise NotAuthenticated("Send an API token in the header 'Authorization: Bearer TOKEN'.")
        try:
            token = find_token(secret.strip())
        except Refused as refusal:
            raise AuthenticationFailed(str(refusal), "invalid_token") from None
        if token is None:
            raise AuthenticationFailed("This API token is unknown, expired or revoked.", "invalid_token")
        return token.owner, token

    def authenticate_header(self, request: Request) -> str:
        return 'Bearer realm="mailfilter"'


class WithinScopes(BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        needed = scope_needed(view, request.method or "")
        if needed not in token_of(request).scopes:
            raise PermissionDenied(f"This needs a token with the scope `{needed}`.", "insufficient_scope")
        return True


def scope_needed(view: object, method: str) -> str:
    """By the method, so that a new route is guarded from the start, unless the view names its `scope`."""
    return getattr(view, "scope", TokenScope.READ if method in SAFE_METHODS else TokenScope.WRITE)


def token_of(request: Request) -> ApiToken:
    return cast(ApiToken, request.auth)


def owner_of(request: Request) -> User:
    return cast(User, request.user)


def owned(request: Request, model: type[Row], row_id: int) -> Row:
    """Another user's row is not found, just as one that does not exist."""
    return model._default_manager.get(owner=owner_of(request), pk=row_id)
