"""Listing and revoking API tokens. None is issued here, so a stolen token cannot outlive its revocation."""

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.models import ApiToken, TokenScope
from mailfilter.triage.accounts.api_tokens import revoke_token

from .authentication import owner_of


class ApiTokenSerializer(serializers.ModelSerializer[ApiToken]):
    is_current = serializers.SerializerMethodField(help_text="This request was made with it.")
    scopes = serializers.ListField(child=serializers.ChoiceField(TokenScope.choices), read_only=True)

    class Meta:
        model = ApiToken
        fields = read_only_fields = [
            "id",
            "name",
            "prefix",
            "scopes",
            "expires_at",
            "created_at",
            "last_used_at",
            "is_current",
        ]
        extra_kwargs = {
            "prefix": {"help_text": "The first characters of the secret."},
            "last_used_at": {"help_text": "To within an hour."},
        }

    def get_is_current(self, token: ApiToken) -> bool:
        return bool(token == self.context["request"].auth)


@extend_schema_view(get=extend_schema(summary="List your API tokens"))
class TokenList(generics.ListAPIView[ApiToken]):
    serializer_class = ApiTokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(owner_id=self.request.user.pk)


class TokenDetail(APIView):
    @extend_schema(summary="Revoke an API token", responses={204: OpenApiResponse(description="Revoked.")})
    def delete(self, request: Request, token_id: int) -> Response:
        if not revoke_token(owner_of(request), token_id):
            raise Http404
        return Response(status=204)
