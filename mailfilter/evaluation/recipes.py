"""The models that can be evaluated, each with what it reads from a message."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, cast

from mailfilter import policy
from mailfilter.bayes import (
    Bernoulli,
    FilingMultinomial,
    Gaussian,
    Multinomial,
    NaiveBayes,
    SpamModel,
    TextbookMultinomial,
    TokenCounts,
)
from mailfilter.bayes.base import Features
from mailfilter.deciding import Mail
from mailfilter.mail.measurements import MEASUREMENT_NAMES, measure
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import terms

from .protocol import Example, Task

ADD_ONE = 1.0
GAUSSIAN_SMOOTHING = 0.001


@dataclass(frozen=True, slots=True)
class Recipe(Generic[Features]):
    features: Callable[[ParsedMessage], Features]
    _make: Callable[..., NaiveBayes[Features]]
    has_checks: bool = False

    def example(self, message: ParsedMessage, label: str) -> Example[Features]:
        if not self.has_checks:
            return Example(self.features(message), label)
        mail = Mail.of(message)
        return Example(cast(Features, mail.tokens), label, mail.facts)

    def model(self, task: Task, smoothing: float | None = None) -> NaiveBayes[Features]:
        """An empty model, with its usual smoothing unless another is given."""
        return self._make(task) if smoothing is None else self._make(task, smoothing=smoothing)


def _tokens(message: ParsedMessage) -> list[str]:
    return Mail.of(message).tokens


def _classes(task: Task) -> Sequence[str]:
    """Folders are met as the mail comes."""
    return (policy.SPAM, policy.HAM) if task is Task.SPAM else ()


def _multinomial(task: Task, **changes: Any) -> Multinomial:
    counts = TokenCounts(_classes(task))
    if task is Task.SPAM:
        return SpamModel(counts, replace(policy.SPAM_SETTINGS, **changes), policy.SPAM_SECTIONS)
    return FilingMultinomial(counts, replace(policy.FOLDER_SETTINGS, **changes), policy.FILING)


def _textbook(task: Task, smoothing: float = ADD_ONE) -> TextbookMultinomial:
    return TextbookMultinomial(_classes(task), smoothing=smoothing)


def _bernoulli(task: Task, smoothing: float = ADD_ONE) -> Bernoulli:
    return Bernoulli(_classes(task), smoothing=smoothing)


def _gaussian(task: Task, smoothing: float = GAUSSIAN_SMOOTHING) -> Gaussian:
    """A measurement is often constant in a class of mail, and with less smoothing it would decide alone."""
    return Gaussian(MEASUREMENT_NAMES, _classes(task), smoothing)


DEFAULT_MODEL = "multinomial"
RECIPES: dict[str, Recipe[Any]] = {
    DEFAULT_MODEL: Recipe(_tokens, _multinomial, has_checks=True),
    "multinomial-textbook": Recipe(terms, _textbook),
    "bernoulli": Recipe(_tokens, _bernoulli),
    "gaussian": Recipe(measure, _gaussian),
}
