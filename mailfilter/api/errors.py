"""Every failure leaves in one shape: a `code` for programs, a `detail` for people, and `fields`."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import BadRequest, ObjectDoesNotExist, SuspiciousOperation
from django.db import OperationalError
from django.http import Http404, HttpRequest, JsonResponse, UnreadablePostError
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers
from rest_framework.exceptions import APIException, Throttled, ValidationError
from rest_framework.response import Response

from mailfilter.mail.errors import OverLimit, RefusedMail
from mailfilter.triage.core.errors import OverQuota, Refused
from mailfilter.triage.mailbox.change_feed import CursorExpired
from mailfilter.triage.mailbox.ordering import BadCursor

logger = logging.getLogger(__name__)


class ErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="The kind of error, for programs.")
    detail = serializers.CharField(help_text="What went wrong, for people.")
    fields = serializers.DictField(  # type: ignore[assignment]
        child=serializers.ListField(child=serializers.CharField()),
        help_text="What is wrong with each field or parameter. Empty unless the code is `invalid`.",
    )


def refusal(description: str) -> OpenApiResponse:
    """For the schema: an error that only some routes give."""
    return OpenApiResponse(ErrorSerializer, description)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, BadCursor):
        error = ValidationError({"cursor": ["This is not a cursor of this list. Send it as it was given."]})
    match error:
        case ValidationError():
            by_field = error.detail if isinstance(error.detail, dict) else {"body": error.detail}
            fields = {str(name): list(_sentences(problems)) for name, problems in by_field.items()}
            detail = " ".join(f"{name}: {' '.join(problems)}" for name, problems in fields.items())
            return Response(_body("invalid", detail, fields), 400)
        case Throttled():
            wait = {"Retry-After": str(getattr(error, "wait", 60))}
            return Response(_body("throttled", str(error.detail)), 429, headers=wait)
        case APIException():
            challenge = getattr(error, "auth_header", None)
            headers = {"WWW-Authenticate": challenge} if challenge else None
            return Response(
                _body(str(error.get_codes()), str(error.detail)), error.status_code, headers=headers
            )
        case Http404() | ObjectDoesNotExist():
            return Response(_body("not_found", "You have nothing with this id."), 404)
        case OverLimit():
            return Response(_body("over_limit", str(error)), 413)
        case RefusedMail():
            return Response(_body("not_mail", str(error)), 400)
        case OverQuota():
            return Response(_body("over_quota", str(error)), 413)
        case CursorExpired():
            return Response(_body("cursor_expired", str(error)), 410)
        case Refused():
            return Response(_body("refused", str(error)), 409)
        case SuspiciousOperation() | BadRequest() | UnreadablePostError():
            return Response(_body("bad_request", f"The request could not be read: {error}"), 400)
    logger.error("%s failed", type(context["view"]).__name__, exc_info=error)
    if isinstance(error, OperationalError):
        detail = "The database cannot take this now. It is safe to send it again."
        return Response(_body("unavailable", detail), 503, headers={"Retry-After": "30"})
    return Response(_body("server_error", "The server failed. Its log has the cause."), 500)


@csrf_exempt
def unknown_route(request: HttpRequest) -> JsonResponse:
    hint = "" if request.path.endswith("/") else " Every route ends with a slash."
    detail = f"There is no such route.{hint} The routes are listed at {reverse('api:docs')}."
    return JsonResponse(_body("not_found", detail), status=404)


def _body(code: str, detail: str, fields: dict[str, list[str]] | None = None) -> dict[str, Any]:
    return {"code": code, "detail": detail, "fields": fields or {}}


def _sentences(problems: object) -> Iterator[str]:
    if isinstance(problems, dict | list):
        for problem in problems.values() if isinstance(problems, dict) else problems:
            yield from _sentences(problem)
    else:
        yield str(problems)
