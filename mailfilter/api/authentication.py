"""Bearer tokens (RFC 6750). A session cookie is never enough, so the API needs no CSRF check."""

from typing import cast

from django.contrib.auth.models import User
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.request import Request

from mailfilter.models import ApiToken
from mailfilter.triage.api_tokens import find_token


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
