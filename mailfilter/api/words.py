"""From a token to its counts and the lessons behind them, and the words that are ignored."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from mailfilter.models import Category, ClassifierKind, Door, Label, Lesson
from mailfilter.triage.classifier.tracing import Trace, ignored_tokens, set_ignored, trace
from mailfilter.triage.mailbox.undoing import withdraw

from .actions import OutcomeSerializer, outcome_of
from .authentication import owner_of
from .inputs import Input, blaming
from .messages import MessageListSerializer, MessageSummarySerializer


class TokenQuery(Input):
    token = serializers.CharField(help_text="As an explanation spells it.")


class TraceQuery(TokenQuery):
    classifier = serializers.ChoiceField(ClassifierKind.choices, default=ClassifierKind.SPAM.value)


class ClassSerializer(serializers.Serializer[Any]):
    label = serializers.ChoiceField(  # type: ignore[assignment]
        Label.choices, allow_null=True, help_text="Null for the other classifiers."
    )
    category = serializers.ChoiceField(Category.choices, allow_null=True, help_text="Likewise.")
    folder = serializers.IntegerField(
        allow_null=True, help_text="Null for the others, and for mail that stays in the Inbox."
    )


class ClassCountSerializer(ClassSerializer):
    count = serializers.IntegerField(help_text="Of this token.")
    total = serializers.IntegerField(help_text="Of all tokens.")


class CountsSerializer(serializers.Serializer[Any]):
    classes = ClassCountSerializer(many=True)
    is_ignored = serializers.BooleanField()


class LessonSerializer(ClassSerializer):
    id = serializers.IntegerField()
    weight = serializers.IntegerField(help_text="What it added to the count.")
    message = MessageSummarySerializer(allow_null=True, help_text="Null if it has been deleted.")

    class Meta:
        list_serializer_class = MessageListSerializer

    def to_representation(self, lesson: Lesson) -> dict[str, Any]:
        shown = {"id": lesson.pk, "weight": lesson.weight, "message": lesson.message}
        return super().to_representation(shown | _class_of(lesson.label))


class IgnoredWordsSerializer(serializers.Serializer[Any]):
    tokens = serializers.ListField(child=serializers.CharField())


def _class_of(stored: str) -> dict[str, Any]:
    return {
        "label": stored if stored in Label.values else None,
        "category": stored if stored in Category.values else None,
        "folder": int(stored) if stored.isdigit() else None,
    }


def _trace(request: Request) -> Trace:
    query = TraceQuery.from_query(request)
    with blaming("token"):
        return trace(owner_of(request), query["token"], query["classifier"])


class Counts(APIView):
    @extend_schema(
        summary="Get a token's count in each class", parameters=[TraceQuery], responses=CountsSerializer
    )
    def get(self, request: Request) -> Response:
        found = _trace(request)
        classes = [
            _class_of(name) | {"count": count, "total": found.totals[name]}
            for name, count in found.counts.items()
        ]
        return Response(CountsSerializer({"classes": classes, "is_ignored": found.is_ignored}).data)


@extend_schema_view(
    get=extend_schema(summary="List the lessons that taught a token", parameters=[TraceQuery])
)
class LessonList(generics.ListAPIView[Lesson]):
    serializer_class = LessonSerializer

    def get_queryset(self) -> QuerySet[Lesson]:
        return _trace(self.request).lessons


class LessonDetail(APIView):
    @extend_schema(summary="Withdraw a lesson", responses={202: OutcomeSerializer})
    def delete(self, request: Request, lesson_id: int) -> Response:
        """This takes back the label behind it, even if its message has been deleted."""
        lesson = Lesson.objects.get(classifier__owner=owner_of(request), pk=lesson_id)
        return Response(outcome_of(withdraw(lesson, Door.API)), status=202)


class IgnoredWords(APIView):
    @extend_schema(summary="Get the ignored words", responses=IgnoredWordsSerializer)
    def get(self, request: Request) -> Response:
        return Response({"tokens": ignored_tokens(owner_of(request))})

    @extend_schema(
        summary="Always ignore a word", parameters=[TokenQuery], request=None, responses={204: None}
    )
    def put(self, request: Request) -> Response:
        return self._set(request, is_ignored=True)

    @extend_schema(summary="Stop ignoring a word", parameters=[TokenQuery], responses={204: None})
    def delete(self, request: Request) -> Response:
        return self._set(request, is_ignored=False)

    def _set(self, request: Request, *, is_ignored: bool) -> Response:
        with blaming("token"):
            set_ignored(owner_of(request), TokenQuery.from_query(request)["token"], is_ignored)
        return Response(status=204)
