"""A message's HTML, made safe to show."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.mail.safe_html import SafeHtml, sanitise
from mailfilter.triage.classifier.reading import open_message

from .errors import refusal
from .inputs import Input
from .messages import own_message


class HtmlQuery(Input):
    load_remote = serializers.BooleanField(default=False, help_text="Keep remote images, styles and fonts.")


class HtmlSerializer(serializers.Serializer[SafeHtml]):
    html = serializers.CharField(source="document")
    content_security_policy = serializers.CharField(source="policy", help_text="Show it only under this.")
    has_remote_content = serializers.BooleanField(source="names_remote")


class MessageHtml(APIView):
    @extend_schema(
        summary="Get a message's sanitised HTML",
        parameters=[HtmlQuery],
        responses={
            200: HtmlSerializer,
            404: refusal("You have no such message, or it has no HTML."),
            413: refusal("The HTML is too large to show."),
        },
    )
    def get(self, request: Request, message_id: int) -> Response:
        message = own_message(request, message_id)
        parsed = open_message(message)
        if not parsed.html:
            raise NotFound("This message has no HTML.")
        html = sanitise(parsed, is_good=message.is_good, **HtmlQuery.from_query(request))
        return Response(HtmlSerializer(html).data)
