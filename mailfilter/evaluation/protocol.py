"""The online protocol: a model meets each example before it is told the label."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic

from mailfilter import policy
from mailfilter.bayes import NaiveBayes, TokenCounts
from mailfilter.bayes.base import Features
from mailfilter.senders import Assessment, Facts, Known, assess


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
        if not (only_mistakes and outcome.is_right):
            model.learn(model.lesson_from(example.features, example.label), example.label)
            taught.add_examples(example.label, 1)
            if example.facts and task is Task.SPAM:
                known.add(example.facts, example.label)
        yield outcome


def judge(
    example: Example[Features],
    model: NaiveBayes[Features],
    task: Task,
    *,
    is_ready: bool = True,
    known: Known | None = None,
) -> Outcome:
    """Judge without teaching. After `replay`, on the same examples, this gives the training error."""
    if task is Task.SPAM:
        log_odds = model.log_odds(example.features, policy.SPAM, policy.HAM)
        assessment = assess(example.facts, known or Known()) if example.facts else Assessment()
        log_odds = assessment.log_odds(log_odds)
        checks = tuple(one.check.value for one in assessment.findings)
        return Outcome(example.label, assessment.verdict(log_odds, is_ready), log_odds, is_ready, checks)
    ranking = model.ranking(example.features)
    if not (ranking and is_ready):
        return Outcome(example.label, policy.UNSURE, 0.0, is_ready=False)
    folder, score = ranking[0]
    return Outcome(example.label, folder, score - ranking[1][1] if len(ranking) > 1 else 0.0, is_ready)
