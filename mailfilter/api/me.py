"""Whose account a token opens."""

from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from .authentication import owner_of
from .tokens import ApiTokenSerializer


class MeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="user.pk")
    username = serializers.CharField(source="user.username")
    email = serializers.CharField(source="user.email", help_text="It may be empty.")
    addresses = serializers.ListField(child=serializers.CharField(), help_text="Those that staff gave you.")
    is_staff = serializers.BooleanField(source="user.is_staff")
    stored_bytes = serializers.IntegerField(source="user.profile.stored_bytes")
    quota_bytes = serializers.IntegerField(
        source="user.profile.quota_bytes", allow_null=True, help_text="Null is no limit."
    )
    token = ApiTokenSerializer(help_text="The one that made this request.")


class Me(APIView):
    @extend_schema(summary="Get your account and this token", responses=MeSerializer)
    def get(self, request: Request) -> Response:
        user = User.objects.select_related("profile").get(pk=owner_of(request).pk)
        addresses = user.addresses.order_by("pk").values_list("address", flat=True)
        me = {"user": user, "addresses": addresses, "token": request.auth}
        return Response(MeSerializer(me, context={"request": request}).data)
