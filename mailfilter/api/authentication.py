"""Bearer tokens (RFC 6750). A session cookie is never enough, so the API needs no CSRF check."""

from typing import TypeVar, cast

from django.contrib.auth.models import User
from django.db.models import Model
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.request import Request

from mailfilter.models import ApiToken
from mailfilter.triage.accounts.api_tokens import find_token

Row = TypeVar("Row", bound=Model)


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiToken]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if scheme.lower() != "bearer" or not secret:
            raise NotAuthenticated("Send an API token in the header 'Authorization: Bearer TOKEN'.")
        token = find_token(secret.strip())
        if token is None:
            raise AuthenticationFailed("This API token is unknown or has been revoked.", "invalid_token")
        return token.owner, token

    def authenticate_header(self, request: Request) -> str:
        return 'Bearer realm="mailfilter"'


def owner_of(request: Request) -> User:
    return cast(User, request.user)


def owned(request: Request, model: type[Row], row_id: int) -> Row:
    """Another user's row is not found, just as one that does not exist."""
    return model._default_manager.get(owner=owner_of(request), pk=row_id)
