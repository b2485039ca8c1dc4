"""What the current model says of a message, and why."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.bayes import Contribution
from mailfilter.models import Verdict
from mailfilter.triage.classifying import classify
from mailfilter.triage.explaining import ExplainedVerdict, explain
from mailfilter.triage.judging import Judgement

from .authentication import owner_of
from .bodies import RAW_MESSAGE, raw_message
from .messages import own_message


class JudgementSerializer(serializers.Serializer[Judgement]):
    verdict = serializers.ChoiceField(Verdict.choices)
    spam_probability = serializers.FloatField()
    log_odds = serializers.FloatField(help_text="The natural logarithm of the odds of spam.")


class ContributionSerializer(serializers.Serializer[Contribution]):
    token = serializers.CharField(help_text="A word of the body, or `source:word` from elsewhere.")
    contribution = serializers.FloatField(help_text="In log-odds; positive is towards spam.")


class ExplanationSerializer(serializers.Serializer[ExplainedVerdict]):
    verdict = serializers.ChoiceField(Verdict.choices, source="judgement.verdict")
    spam_probability = serializers.FloatField(source="explanation.probability")
    log_odds = serializers.FloatField(source="explanation.log_odds")
    prior = serializers.FloatField(source="explanation.prior")
    spam_threshold = serializers.FloatField(help_text="The log-odds above which the verdict is spam.")
    is_ready = serializers.BooleanField(help_text="False while too few labels keep every verdict unsure.")
    contributions = ContributionSerializer(
        source="explanation.contributions", many=True, help_text="All of them, strongest first."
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
        return Response(reply)


class MessageExplanation(APIView):
    @extend_schema(summary="Explain a message under the current model", responses=ExplanationSerializer)
    def get(self, request: Request, message_id: int) -> Response:
        """The prior and the contributions add up to the log-odds."""
        return Response(ExplanationSerializer(explain(own_message(request, message_id))).data)
