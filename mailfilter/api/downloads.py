"""Downloading a message's original and its attachments."""

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from mailfilter.web.downloads import attachment_download, original_download

from .messages import own_message


class MessageRaw(APIView):
    @extend_schema(
        summary="Download a message as it arrived", responses={(200, "message/rfc822"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, message_id: int) -> HttpResponse:
        return original_download(own_message(request, message_id))


class MessageAttachment(APIView):
    @extend_schema(
        summary="Download an attachment", responses={(200, "application/octet-stream"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, message_id: int, number: int) -> HttpResponse:
        """`number` is its place in the message's `attachments`, from 1."""
        return attachment_download(own_message(request, message_id), number)
