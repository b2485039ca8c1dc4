"""Downloading a message's original, its attachments, or mail as mbox."""

from django.http import HttpResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from mailfilter.models import Folder, Place
from mailfilter.triage.transfer.exporting import MBOX_TYPE, export
from mailfilter.web.downloads import attachment_download, mbox_download, original_download

from .authentication import owner_of
from .inputs import Input, OwnId
from .messages import own_message


def _file_of(*media_types: str) -> dict[tuple[int, str], OpenApiTypes]:
    """Client generators drop a reply unless it is also described as plain bytes."""
    return {(200, one): OpenApiTypes.BINARY for one in ("application/octet-stream", *media_types)}


class MessageRaw(APIView):
    @extend_schema(summary="Download a message as it arrived", responses=_file_of("message/rfc822"))
    def get(self, request: Request, message_id: int) -> HttpResponse:
        return original_download(own_message(request, message_id))


class MessageAttachment(APIView):
    @extend_schema(summary="Download an attachment", responses=_file_of())
    def get(self, request: Request, message_id: int, number: int) -> HttpResponse:
        """`number` is its place in the message's `attachments`, from 1."""
        return attachment_download(own_message(request, message_id), number)


class ExportQuery(Input):
    place = serializers.ChoiceField(Place.choices, required=False, help_text="Only this list.")
    folder = OwnId(Folder, required=False, help_text="Only the folder with this id.")


class Export(APIView):
    @extend_schema(
        summary="Export mail as mbox",
        parameters=[ExportQuery],
        responses=_file_of(MBOX_TYPE),
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        """All mail, unless a list or folder is named. Oldest first, each message as it arrived."""
        query = ExportQuery.from_query(request)
        mbox = export(owner_of(request), query.get("place"), query.get("folder"))
        return mbox_download(mbox, request.method)
