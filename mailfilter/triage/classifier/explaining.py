"""Why a message scores as it does, and what it has taught."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from mailfilter import policy
from mailfilter.bayes import Explanation
from mailfilter.bayes.document import without
from mailfilter.mail.tokens import all_spellings
from mailfilter.models import ClassifierKind, Lesson, Message, Rule
from mailfilter.senders import Assessment, Facts, assess

from .filing import FolderChoice, FolderJudge
from .judging import Judge, Judgement
from .reading import stored_facts, stored_tokens
from .rulings import Ruling, ruling_for
from .senders import load_known


@dataclass(frozen=True, slots=True)
class ExplainedVerdict:
    judgement: Judgement
    explanation: Explanation
    is_ready: bool
    spam_threshold: float
    ruling: Ruling
    model_verdict: str
    """What the verdict would be without the rule."""
    by_passage: bool = False
    """One passage decides, and the rest of the text is taken for padding."""
    sets_colleagues_aside: bool = False
    """They would have led away from the label that the user gave the sender."""

    @property
    def filing_rule(self) -> Rule | None:
        return self.ruling.filing_for(self.judgement.verdict, self.judgement.assessment)

    @property
    def shared(self) -> float:
        """The part of the score that colleagues taught."""
        return math.fsum(one.shared for one in self.explanation.contributions)


@dataclass(frozen=True, slots=True)
class Teaching:
    """Where a message's label stands with the worker."""

    is_pending: bool
    weight: int | None
    """None if the message has taught nothing; 0 if the model knew it well already."""


def explain(message: Message, leave_out: Collection[str] = ()) -> ExplainedVerdict:
    """The verdict under the current model and rules, as if the message lacked the words in `leave_out`."""
    tokens = _tokens(message, leave_out)
    assessment = _assessment(message).without(leave_out)
    together = Judge.load(message.owner_id, tokens)
    judge = together.for_sender(tokens, assessment)
    explanation = assessment.added_to(judge.model.explain(tokens, policy.SPAM, policy.HAM))
    of_model = judge.judge(tokens).checked(assessment, judge)
    ruling = ruling_for(message.owner_id, message.origin, assessment)
    return ExplainedVerdict(
        of_model.under(ruling),
        explanation,
        judge.is_ready,
        judge.spam_threshold,
        ruling,
        of_model.verdict,
        judge.model.weigh(tokens).by_passage,
        sets_colleagues_aside=judge is not together,
    )


def explain_folder(message: Message, leave_out: Collection[str] = ()) -> FolderChoice | None:
    tokens = _tokens(message, leave_out)
    return FolderJudge(message.owner_id, tokens).choose(tokens, message.from_address)


def _assessment(message: Message) -> Assessment:
    if message.is_sent:
        return Assessment()
    facts = stored_facts([message.pk]).get(message.pk, Facts())
    return assess(facts, load_known(message.owner_id, [facts]))


def _tokens(message: Message, leave_out: Collection[str]) -> list[str]:
    return without(stored_tokens([message.pk]).get(message.pk, []), all_spellings(leave_out))


def teaching_of(message: Message) -> Teaching:
    is_pending = message.feedback.filter(learned_at=None).exists()
    lessons = Lesson.objects.filter(message=message, classifier__kind=ClassifierKind.SPAM)
    return Teaching(is_pending, lessons.values_list("weight", flat=True).first())
