"""Why a message scores as it does, and what it has taught."""

from collections.abc import Collection
from dataclasses import dataclass

from mailfilter import policy
from mailfilter.bayes import Explanation
from mailfilter.models import ClassifierKind, Lesson, Message

from .judging import Judge, Judgement
from .reading import stored_tokens


@dataclass(frozen=True, slots=True)
class ExplainedVerdict:
    judgement: Judgement
    explanation: Explanation
    is_ready: bool
    spam_threshold: float


@dataclass(frozen=True, slots=True)
class Teaching:
    """Where a message's label stands with the worker."""

    is_pending: bool
    weight: int | None
    """None if the message has taught nothing; 0 if the model knew it well already."""


def explain(message: Message, leave_out: Collection[str] = ()) -> ExplainedVerdict:
    """The verdict under the current model, as if the message had none of the tokens in `leave_out`."""
    left_out = set(leave_out)
    tokens = [token for token in stored_tokens([message.pk]).get(message.pk, []) if token not in left_out]
    judge = Judge.load(message.owner_id, tokens)
    explanation = judge.model.explain(tokens, policy.SPAM, policy.HAM)
    return ExplainedVerdict(judge.judge(tokens), explanation, judge.is_ready, judge.spam_threshold)


def teaching_of(message: Message) -> Teaching:
    is_pending = message.feedback.filter(learned_at=None).exists()
    lessons = Lesson.objects.filter(message=message, classifier__kind=ClassifierKind.SPAM)
    return Teaching(is_pending, lessons.values_list("weight", flat=True).first())
