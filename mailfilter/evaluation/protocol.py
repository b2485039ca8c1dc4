"""The online protocol: a model meets each example before it is told the label."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, cast

from mailfilter import policy
from mailfilter.bayes import NaiveBayes, SpamModel, TokenCounts
from mailfilter.bayes.base import Features
from mailfilter.deciding import Context, Mail, decide, lesson_from
from mailfilter.senders import Facts, Known

_ENTRANCE = "corpus"


class Task(StrEnum):
    SPAM = "spam"
    FOLDERS = "folders"

    @classmethod
    def of(cls, labels: Iterable[str]) -> "Task":
        return cls.SPAM if set(labels) <= {policy.SPAM, policy.HAM} else cls.FOLDERS


@dataclass(frozen=True, slots=True)
class Example(Generic[Features]):
    features: Features
    label: str
    facts: Facts | None = None
    """For the checks, which only the default model has."""


@dataclass(frozen=True, slots=True)
class Outcome:
    label: str
    verdict: str
    """Spam, ham, unsure or a folder."""
    log_odds: float
    """Of spam against ham, or of the best folder against the runner-up."""
    is_ready: bool
    """Whether the model had been taught enough to give a verdict."""
    checks: tuple[str, ...] = ()
    """The names of those that found something."""

    @property
    def is_right(self) -> bool:
        return self.is_ready and self.verdict == self.label


def replay(
    examples: Iterable[Example[Features]],
    model: NaiveBayes[Features],
    task: Task,
    *,
    only_mistakes: bool = False,
    servers: Collection[str] = (),
) -> Iterator[Outcome]:
    """Judge each example and then teach it to `model`, which starts empty.

    With `only_mistakes`, an example that got the right verdict is not taught. `servers` are those whose
    Authentication-Results are believed.
    """
    taught, known = TokenCounts(), Known(servers=servers)
    for example in examples:
        outcome = judge(
            example, model, task, is_ready=task is Task.FOLDERS or policy.is_ready(taught), known=known
        )
        known.receivers.note(_ENTRANCE, example.facts.reports if example.facts else ())
        if not (only_mistakes and outcome.is_right):
            teach(example, model, known)
            taught.add_examples(example.label, 1)
        yield outcome


def teach(example: Example[Any], model: NaiveBayes[Any], known: Known) -> None:
    if not isinstance(model, SpamModel):
        model.learn(example.features, example.label)
        return
    facts = example.facts or Facts()
    model.learn(lesson_from(example.features, facts, example.label, model, known), example.label)
    known.add(facts, example.label)


def judge(
    example: Example[Features],
    model: NaiveBayes[Features],
    task: Task,
    *,
    is_ready: bool = True,
    known: Known | None = None,
) -> Outcome:
    """Judge without teaching. After `replay`, on the same examples, this gives the training error."""
    if isinstance(model, SpamModel):
        known = known or Known()
        mail = Mail(cast(list[str], example.features), example.facts or Facts())
        decision = decide(mail.arriving(_ENTRANCE, known), Context(model, known))
        is_ready = is_ready or bool(model.advisers)
        verdict = decision.assessment.verdict(decision.log_odds, is_ready)
        checks = tuple(one.check.value for one in decision.findings)
        return Outcome(example.label, verdict, decision.log_odds, is_ready, checks)
    if task is Task.SPAM:
        log_odds = model.log_odds(example.features, policy.SPAM, policy.HAM)
        return Outcome(example.label, policy.verdict_for(log_odds, ready=is_ready), log_odds, is_ready)
    ranking = model.ranking(example.features)
    if not (ranking and is_ready):
        return Outcome(example.label, policy.UNSURE, 0.0, is_ready=False)
    folder, score = ranking[0]
    return Outcome(example.label, folder, score - ranking[1][1] if len(ranking) > 1 else 0.0, is_ready)
