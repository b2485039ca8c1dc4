"""What the current model says of a message that is not stored."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.deciding import Decision
from mailfilter.models import Door, TokenScope, Verdict
from mailfilter.triage.mailbox.verdict_log import Envelope, check

from .authentication import owner_of
from .bodies import RAW_MESSAGE, raw_message
from .fields import CheckSerializer, described


class JudgementSerializer(serializers.Serializer[Decision]):
    verdict = serializers.ChoiceField(Verdict.choices)
    spam_probability = serializers.FloatField()
    log_odds = serializers.FloatField(help_text="The natural logarithm of the odds of spam.")
    checks = CheckSerializer(
        source="findings", many=True, required=False, help_text="Left out if none found anything."
    )


class Classify(APIView):
    scope = TokenScope.CLASSIFY

    @extend_schema(
        summary="Judge a message without storing it", request=RAW_MESSAGE, responses=JudgementSerializer
    )
    def post(self, request: Request) -> Response:
        decision = check(owner_of(request), raw_message(request), Door.API, Envelope())
        # No serializer: one copies its fields on each use, and this route is called for every delivery.
        reply: dict[str, Any] = {
            "verdict": decision.verdict,
            "spam_probability": decision.spam_probability,
            "log_odds": decision.log_odds,
        }
        if decision.findings:
            reply["checks"] = [described(one) for one in decision.findings]
        return Response(reply)
