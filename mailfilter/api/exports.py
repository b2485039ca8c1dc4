"""Downloading mail as mbox."""

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from mailfilter.models import Folder, Place
from mailfilter.triage.transfer.exporting import MBOX_TYPE, export
from mailfilter.web.downloads import mbox_download

from .authentication import owner_of
from .inputs import Input, OwnId


class ExportQuery(Input):
    place = serializers.ChoiceField(Place.choices, required=False, help_text="Only this list.")
    folder = OwnId(Folder, required=False, help_text="Only the folder with this id.")


class Export(APIView):
    @extend_schema(
        summary="Export mail as mbox",
        parameters=[ExportQuery],
        responses={(200, MBOX_TYPE): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        """All mail, unless a list or folder is named. Oldest first, each message as it arrived."""
        query = ExportQuery.from_query(request)
        mbox = export(owner_of(request), query.get("place"), query.get("folder"))
        return mbox_download(mbox, request.method)
