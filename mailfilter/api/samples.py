"""Adding and removing the sample mail."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.triage.transfer.samples import add_samples, remove_samples

from .authentication import owner_of


class Samples(APIView):
    @extend_schema(summary="Add the sample mail, unless it is there", request=None, responses={204: None})
    def put(self, request: Request) -> Response:
        add_samples(owner_of(request))
        return Response(status=204)

    @extend_schema(summary="Remove the sample mail and all that it taught", responses={204: None})
    def delete(self, request: Request) -> Response:
        remove_samples(owner_of(request))
        return Response(status=204)
