"""Reading requests. A route takes one kind of body, so Content-Type and Accept decide nothing."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import IO, Any

from django.conf import settings
from drf_spectacular.types import OpenApiTypes
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from mailfilter.mail.errors import NotMail, OverLimit
from mailfilter.mail.limits import MEGABYTE
from mailfilter.mail.refusals import Refusal
from mailfilter.triage.core.memory import wait_for_room

MAX_JSON_BYTES = MEGABYTE
RAW_MESSAGE = dict.fromkeys(("message/rfc822", "application/octet-stream"), OpenApiTypes.BINARY)
"""How the schema describes the body that `raw_message` reads."""

_FIELDS_RUN_TOGETHER = re.compile(rb"[A-Za-z].{0,10000}?(?:From|To|Subject|Date): ")


class FirstChoice(BaseContentNegotiation):
    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        body = stream.read(MAX_JSON_BYTES + 1)
        if len(body) > MAX_JSON_BYTES:
            raise OverLimit.of(Refusal.JSON_TOO_LARGE, limit_bytes=MAX_JSON_BYTES)
        try:
            value = json.loads(body)
            # JSON can spell half a surrogate pair, which no reply or database can hold.
            json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.", "bad_json") from None
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}.", "bad_json") from None
        if not isinstance(value, dict):
            raise ParseError("The body must be a JSON object.", "bad_json")
        return value


def raw_message(request: Request) -> bytes:
    """The body, within the limit for mail. `request.body` would stop at Django's limit for forms."""
    limit = settings.MAIL_LIMITS.message_bytes
    if request.stream is None:
        return b""
    if (size := int(request.META["CONTENT_LENGTH"])) > limit:
        raise OverLimit.of(Refusal.MESSAGE_TOO_LARGE, limit_bytes=limit)
    wait_for_room(size)
    raw: bytes = request.stream.read()
    if raw.startswith(b"--") and request.content_type.startswith("multipart/form-data"):
        raise NotMail.of(Refusal.FORM)
    # `curl -d @FILE` drops every line break, and what is left would pass for one long header field.
    if b"\n" not in raw and b"\r" not in raw and _FIELDS_RUN_TOGETHER.match(raw):
        raise NotMail.of(Refusal.NO_LINE_BREAKS)
    return raw
