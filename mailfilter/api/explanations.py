"""Why a message gets its verdict and its folder."""

from dataclasses import fields
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.bayes import Contribution
from mailfilter.deciding import CategoryChoice, FolderChoice
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.models import Category, Verdict
from mailfilter.triage.classifier.breakdown.grouping import Clue, Groups, group
from mailfilter.triage.classifier.breakdown.summary import summarise, summarise_folder
from mailfilter.triage.classifier.breakdown.topics import ClueKind, kinds_of
from mailfilter.triage.classifier.explaining import Teaching, explain, explain_folder, teaching_of
from mailfilter.triage.classifier.reading import open_message

from .fields import CheckSerializer, ChoiceOrNull
from .inputs import Input
from .messages import own_message
from .rule_routes import RuleSerializer

MAX_LEFT_OUT = 200


class ExplanationQuery(Input):
    leave_out = serializers.ListField(
        child=serializers.CharField(),
        max_length=MAX_LEFT_OUT,
        default=list,
        help_text="Judge it as if it lacked this token. May be repeated.",
    )


class ContributionListSerializer(serializers.ListSerializer[Contribution]):
    def to_representation(self, data: Any) -> list[Any]:
        """A word's kind depends on the message's other tokens: one in the subject belongs there."""
        kinds = kinds_of([one.token for one in data])
        return [row | {"kind": kinds[row["token"]]} for row in super().to_representation(data)]


class ContributionSerializer(serializers.Serializer[Contribution]):
    token = serializers.CharField(
        help_text="A word of the body, `source:word` from elsewhere, or `check:NAME`."
    )
    kind = serializers.ChoiceField(ClueKind.choices, read_only=True, help_text="The group that it is in.")
    contribution = serializers.FloatField(help_text="In log-odds; positive is towards spam, or the folder.")
    shared = serializers.FloatField(help_text="The part of `contribution` that colleagues taught.")
    starter = serializers.FloatField(help_text="The part of `contribution` that came from the starter.")

    class Meta:
        list_serializer_class = ContributionListSerializer


class ClueSerializer(serializers.Serializer[Clue]):
    name = serializers.CharField(help_text="For people.")
    contribution = serializers.FloatField()
    shared = serializers.FloatField()
    file = serializers.CharField(help_text="The attached file that it was read from. Else empty.")
    starter = serializers.FloatField()
    tokens = serializers.ListField(
        child=serializers.CharField(), help_text="Their contributions add up to it."
    )


class GroupSerializer(serializers.Serializer[dict[str, object]]):
    kind = serializers.ChoiceField(ClueKind.choices)
    name = serializers.CharField(source="group.name")
    contribution = serializers.FloatField(source="group.contribution")
    shared = serializers.FloatField(source="group.shared")
    starter = serializers.FloatField(source="group.starter")
    clues = ClueSerializer(source="group.parts", many=True, help_text="Strongest first.")


class FilingSerializer(serializers.Serializer[FolderChoice]):
    folder = serializers.IntegerField(source="folder.pk", allow_null=True, help_text="Null is the Inbox.")
    runner_up = serializers.IntegerField(source="runner_up.pk", allow_null=True, help_text="Likewise.")
    is_suggested = serializers.BooleanField()
    is_sure = serializers.BooleanField(help_text="Sure enough to file such mail, if that is turned on.")
    log_odds = serializers.FloatField(source="explanation.log_odds", help_text="Against the runner-up.")
    prior = serializers.FloatField(
        source="explanation.prior",
        help_text="From your recent filing or, against no folder, from the sender.",
    )
    summary = serializers.CharField(read_only=True)
    groups = GroupSerializer(many=True, read_only=True)
    contributions = ContributionSerializer(source="explanation.contributions", many=True)


class CategoryChoiceSerializer(serializers.Serializer[CategoryChoice]):
    category = serializers.ChoiceField(Category.choices, help_text="The rule's, else Gmail's, else `best`.")
    rule = RuleSerializer(allow_null=True)
    gmail_category = ChoiceOrNull(Category.choices, help_text="Null once you have corrected this sender.")
    best = serializers.ChoiceField(Category.choices, help_text="The model's choice.")
    runner_up = serializers.ChoiceField(Category.choices)
    log_odds = serializers.FloatField(source="explanation.log_odds", help_text="Against the runner-up.")
    prior = serializers.FloatField(
        source="explanation.prior", help_text="`people` has a head start, and `updates` a smaller one."
    )
    contributions = ContributionSerializer(source="explanation.contributions", many=True)


class TeachingSerializer(serializers.Serializer[Teaching]):
    is_pending = serializers.BooleanField(help_text="The worker has yet to learn its feedback.")
    weight = serializers.IntegerField(
        allow_null=True, help_text="Null if it has taught nothing; 0 if the model knew it well already."
    )


class ExplanationSerializer(serializers.Serializer[dict[str, object]]):
    verdict = serializers.ChoiceField(Verdict.choices, source="spam.verdict")
    model_verdict = serializers.ChoiceField(
        Verdict.choices, source="spam.model_verdict", help_text="What it would be without the rule."
    )
    rule = RuleSerializer(source="spam.ruling.rule", allow_null=True, help_text="It overrides the model.")
    passed_over_rule = RuleSerializer(
        source="spam.ruling.passed_over",
        allow_null=True,
        help_text="An allow rule that does not apply, because the sender failed DMARC.",
    )
    overruled_rule = RuleSerializer(
        source="spam.ruling.overruled",
        allow_null=True,
        help_text="A rule of the site that does not apply, because of a label that you gave since.",
    )
    filing_rule = RuleSerializer(
        source="spam.filing_rule", allow_null=True, help_text="It chooses a folder, or the Inbox."
    )
    spam_probability = serializers.FloatField(source="spam.explanation.probability")
    log_odds = serializers.FloatField(source="spam.explanation.log_odds")
    prior = serializers.FloatField(source="spam.explanation.prior")
    spam_threshold = serializers.FloatField(
        source="spam.spam_threshold", help_text="The log-odds above which the verdict is spam."
    )
    is_ready = serializers.BooleanField(
        source="spam.is_ready", help_text="False while too few labels keep every verdict unsure."
    )
    by_passage = serializers.BooleanField(
        source="spam.by_passage",
        help_text="One passage decides. The rest of the text is padding, and has no say.",
    )
    sets_colleagues_aside = serializers.BooleanField(
        source="spam.sets_advisers_aside",
        help_text="Your own label for the sender has overruled the shared model or the starter.",
    )
    summary = serializers.CharField(
        read_only=True, help_text="A few sentences: what decided, and what spoke against it."
    )
    groups = GroupSerializer(many=True, read_only=True, help_text="With `prior`, they add up to `log_odds`.")
    contributions = ContributionSerializer(
        source="spam.explanation.contributions", many=True, help_text="All of them, strongest first."
    )
    checks = CheckSerializer(source="spam.findings", many=True)
    filing = FilingSerializer(allow_null=True, help_text="Null until mail has been filed in a folder.")
    category = CategoryChoiceSerializer(allow_null=True, help_text="Null for sent mail.")
    teaching = TeachingSerializer()


class MessageExplanation(APIView):
    @extend_schema(
        summary="Explain a message under the current model",
        parameters=[ExplanationQuery],
        responses=ExplanationSerializer,
    )
    def get(self, request: Request, message_id: int) -> Response:
        """The prior and the contributions add up to the log-odds, here and in `filing`."""
        message = own_message(request, message_id)
        leave_out = ExplanationQuery.from_query(request)["leave_out"]
        explained, parsed = explain(message, leave_out), open_message(message)
        choice, groups = explain_folder(message, leave_out), group(explained.explanation, parsed)
        parts: dict[str, object] = {
            "spam": explained,
            "summary": summarise(explained, groups),
            "groups": _listed(groups),
            "filing": _filing(choice, parsed) if choice else None,
            "category": None if message.is_sent else explained.category_choice,
            "teaching": teaching_of(message),
        }
        return Response(ExplanationSerializer(parts).data)


def _filing(choice: FolderChoice, parsed: ParsedMessage) -> dict[str, object]:
    groups = group(choice.explanation, parsed)
    chosen = {field.name: getattr(choice, field.name) for field in fields(choice)}
    return chosen | {"summary": summarise_folder(choice, groups), "groups": _listed(groups)}


def _listed(groups: Groups) -> list[dict[str, object]]:
    return [{"kind": kind, "group": one} for kind, one in groups.items()]
