"""The OpenAPI schema and the page that shows it. They hold nobody's data, so they need no token."""

from functools import cache
from typing import Any

from django.utils import translation
from django.views.generic import TemplateView
from drf_spectacular.generators import SchemaGenerator
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView


@cache
def openapi_schema() -> Any:
    with translation.override("en"):
        return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


class Schema(APIView):
    authentication_classes = ()
    permission_classes = ()
    schema = None

    def get(self, request: Request) -> Response:
        return Response(openapi_schema())


page = TemplateView.as_view(template_name="api/docs.html")
# The Content-Security-Policy allows no inline script.
script = TemplateView.as_view(template_name="api/docs.js", content_type="text/javascript")
