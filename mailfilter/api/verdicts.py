"""What the current model says of a message that is not stored."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.models import Verdict
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.judging import Judgement

from .authentication import owner_of
from .bodies import RAW_MESSAGE, raw_message
from .findings import CheckSerializer, described


class JudgementSerializer(serializers.Serializer[Judgement]):
    verdict = serializers.ChoiceField(Verdict.choices)
    spam_probability = serializers.FloatField()
    log_odds = serializers.FloatField(help_text="The natural logarithm of the odds of spam.")
    checks = CheckSerializer(
        source="findings", many=True, required=False, help_text="Left out if none found anything."
    )


class Classify(APIView):
    @extend_schema(
        summary="Judge a message and store nothing", request=RAW_MESSAGE, responses=JudgementSerializer
    )
    def post(self, request: Request) -> Response:
        judgement = classify(owner_of(request), raw_message(request))
        # No serializer: one copies its fields on each use, and this route is called for every delivery.
        reply: dict[str, Any] = {
            "verdict": judgement.verdict,
            "spam_probability": judgement.spam_probability,
            "log_odds": judgement.log_odds,
        }
        if judgement.findings:
            reply["checks"] = [described(one) for one in judgement.findings]
        return Response(reply)
