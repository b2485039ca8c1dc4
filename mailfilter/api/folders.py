"""The user's folders, and how much is unread in each list."""

from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from drf_spectacular.utils import extend_schema, extend_schema_view, inline_serializer
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.models import Folder, Place
from mailfilter.triage.mailbox.folders import create_folder, delete_folder, rename_folder
from mailfilter.triage.mailbox.listing import unread_counts

from .authentication import owned, owner_of
from .inputs import Input, blaming

_FIXED_PLACES = [place.value for place in Place if place != Place.FOLDER]


class FolderSerializer(serializers.ModelSerializer[Folder]):
    unread = serializers.SerializerMethodField()

    class Meta:
        model = Folder
        fields = read_only_fields = ["id", "name", "unread"]

    def get_unread(self, folder: Folder) -> int:
        return int(self.context["unread"].get(folder.pk, 0))


class FolderNameSerializer(Input):
    name = serializers.CharField()


def _shown(request: Request, folder: Folder) -> dict[str, Any]:
    return FolderSerializer(folder, context={"unread": unread_counts(owner_of(request))}).data


@extend_schema_view(get=extend_schema(summary="List folders", responses=FolderSerializer(many=True)))
class FolderList(generics.ListAPIView[Folder]):
    def get_queryset(self) -> QuerySet[Folder]:
        return Folder.objects.filter(owner=owner_of(self.request))

    def list(self, request: Request) -> Response:
        page = self.paginate_queryset(self.get_queryset())
        context = {"unread": unread_counts(owner_of(request))}
        return self.get_paginated_response(FolderSerializer(page, many=True, context=context).data)

    @extend_schema(summary="Make a folder", request=FolderNameSerializer, responses={201: FolderSerializer})
    def post(self, request: Request) -> Response:
        with blaming("name"):
            folder = create_folder(owner_of(request), **FolderNameSerializer.from_body(request))
        location = reverse("api:folder", args=[folder.pk])
        return Response(_shown(request, folder), status=201, headers={"Location": location})


class FolderDetail(APIView):
    @extend_schema(summary="Get a folder", responses=FolderSerializer)
    def get(self, request: Request, folder_id: int) -> Response:
        return Response(_shown(request, owned(request, Folder, folder_id)))

    @extend_schema(summary="Rename a folder", request=FolderNameSerializer, responses=FolderSerializer)
    def patch(self, request: Request, folder_id: int) -> Response:
        folder = owned(request, Folder, folder_id)
        with blaming("name"):
            rename_folder(folder, **FolderNameSerializer.from_body(request))
        return Response(_shown(request, folder))

    @extend_schema(summary="Delete a folder", responses={204: None})
    def delete(self, request: Request, folder_id: int) -> Response:
        """Its mail goes back to the Inbox, and the folder classifier forgets it."""
        delete_folder(owned(request, Folder, folder_id))
        return Response(status=204)


class Unread(APIView):
    @extend_schema(
        summary="Count the unread mail outside folders",
        responses=inline_serializer("Unread", {place: serializers.IntegerField() for place in _FIXED_PLACES}),
    )
    def get(self, request: Request) -> Response:
        counts = unread_counts(owner_of(request))
        return Response({place: counts.get(place, 0) for place in _FIXED_PLACES})
