"""Rules that allow, block, file or keep a sender's mail."""

from typing import Any

from django.db.models import Q, QuerySet
from django.urls import reverse
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.models import Folder, Rule, RuleEffect, RuleScope
from mailfilter.triage.mailbox.rule_questions import warning_about
from mailfilter.triage.mailbox.rules import add_rule, check_folder, delete_rule

from .authentication import owned, owner_of
from .inputs import Input, OwnId, blaming


class RuleSerializer(serializers.ModelSerializer[Rule]):
    is_site = serializers.BooleanField(read_only=True, help_text="Staff made it for the whole site.")
    warning = serializers.SerializerMethodField(help_text="Empty unless no one sender owns the domain.")

    class Meta:
        model = Rule
        fields = read_only_fields = [
            "id",
            "effect",
            "scope",
            "value",
            "folder",
            "created_at",
            "is_site",
            "warning",
        ]

    def get_warning(self, rule: Rule) -> str:
        return warning_about(rule.scope, rule.value)


class RuleTermsSerializer(Input):
    effect = serializers.ChoiceField(RuleEffect.choices)
    scope = serializers.ChoiceField(RuleScope.choices)
    value = serializers.CharField(
        help_text="The address, the list's ID, the domain, or words of the subject."
    )


class NewRuleSerializer(RuleTermsSerializer):
    folder = OwnId(Folder, required=False, allow_null=True, help_text="With the effect `file`, and no other.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        with blaming("folder"):
            check_folder(self.context["request"].user, attrs["effect"], attrs.get("folder"))
        return attrs


class ArrivalRuleSerializer(RuleTermsSerializer):
    is_site = serializers.BooleanField(required=False, help_text="Present if the rule was the site's.")


@extend_schema_view(get=extend_schema(summary="List the site's rules"))
class SiteRuleList(generics.ListAPIView[Rule]):
    serializer_class = RuleSerializer
    queryset = Rule.objects.filter(owner=None)


@extend_schema_view(get=extend_schema(summary="List rules"))
class RuleList(generics.ListAPIView[Rule]):
    serializer_class = RuleSerializer

    def get_queryset(self) -> QuerySet[Rule]:
        return Rule.objects.filter(owner=owner_of(self.request))

    @extend_schema(summary="Make a rule", request=NewRuleSerializer, responses={201: RuleSerializer})
    def post(self, request: Request) -> Response:
        """It replaces a rule with the same scope, value and kind: a verdict, a place or a category."""
        with blaming("value"):
            rule = add_rule(owner_of(request), **NewRuleSerializer.from_body(request))
        location = reverse("api:rule", args=[rule.pk])
        return Response(RuleSerializer(rule).data, status=201, headers={"Location": location})


class RuleDetail(APIView):
    @extend_schema(summary="Get a rule", responses=RuleSerializer)
    def get(self, request: Request, rule_id: int) -> Response:
        """One of yours, or of the site's."""
        rule = Rule.objects.get(Q(owner=owner_of(request)) | Q(owner=None), pk=rule_id)
        return Response(RuleSerializer(rule).data)

    @extend_schema(summary="Delete a rule", responses={204: None})
    def delete(self, request: Request, rule_id: int) -> Response:
        delete_rule(owned(request, Rule, rule_id))
        return Response(status=204)
