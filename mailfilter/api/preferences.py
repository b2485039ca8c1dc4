"""The user's settings, and what a threshold would have done."""

import math
from dataclasses import fields, replace
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.models import Profile
from mailfilter.triage.accounts.preferences import (
    Preferences,
    ThresholdEffect,
    preferences_of,
    set_preferences,
    threshold_effects,
)

from .authentication import owner_of
from .inputs import Input


class SettingsSerializer(Input, serializers.ModelSerializer[Any]):
    class Meta:
        model = Profile
        fields = [field.name for field in fields(Preferences)]

    def validate_spam_threshold(self, threshold: float) -> float:
        # NaN is neither below the minimum nor above the maximum.
        if math.isnan(threshold):
            raise serializers.ValidationError("A valid number is required.")
        return threshold


class ThresholdQuery(SettingsSerializer):
    class Meta:
        model = Profile
        fields = ["spam_threshold"]


class ThresholdEffectSerializer(serializers.Serializer[ThresholdEffect]):
    spam_threshold = serializers.FloatField()
    spam = serializers.IntegerField(help_text="Messages that you labelled spam.")
    ham = serializers.IntegerField(help_text="Messages that you labelled ham.")
    spam_caught = serializers.IntegerField()
    ham_called_spam = serializers.IntegerField()
    unsure = serializers.IntegerField()
    unlabelled = serializers.IntegerField(help_text="Received messages with no label.")
    unlabelled_called_spam = serializers.IntegerField(help_text="By their present scores.")
    unlabelled_unsure = serializers.IntegerField()


class Settings(APIView):
    @extend_schema(summary="Get your settings", responses=SettingsSerializer)
    def get(self, request: Request) -> Response:
        return Response(SettingsSerializer(preferences_of(owner_of(request))).data)

    @extend_schema(summary="Change some settings", request=SettingsSerializer, responses=SettingsSerializer)
    def patch(self, request: Request) -> Response:
        owner, changes = owner_of(request), SettingsSerializer.from_body(request)
        set_preferences(owner, replace(preferences_of(owner), **changes))
        return self.get(request)


class SettingsPreview(APIView):
    @extend_schema(
        summary="See what a threshold would have done to your labelled mail",
        parameters=[ThresholdQuery],
        responses=ThresholdEffectSerializer,
    )
    def get(self, request: Request) -> Response:
        """By the scores that it had on arrival. The default is your present threshold."""
        owner = owner_of(request)
        tried = replace(preferences_of(owner), **ThresholdQuery.from_query(request))
        [effect] = threshold_effects(owner, [tried.spam_threshold])
        return Response(ThresholdEffectSerializer(effect).data)
