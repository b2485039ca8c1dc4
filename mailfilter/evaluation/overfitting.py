"""Error on the examples that a model was taught against error on those it never saw, as smoothing varies."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mailfilter.bayes import NaiveBayes
from mailfilter.policy import SPAM, SPAM_SETTINGS
from mailfilter.senders import Known

from .protocol import Example, Task, judge, teach
from .recipes import ADD_ONE, DEFAULT_MODEL, GAUSSIAN_SMOOTHING, Recipe
from .summary import Rate

SMOOTHINGS = (0.001, 0.01, 0.1, 0.3, 1.0, 10.0, 100.0)
USUAL_SMOOTHING = {
    DEFAULT_MODEL: SPAM_SETTINGS.smoothing,
    "multinomial-textbook": ADD_ONE,
    "bernoulli": ADD_ONE,
    "gaussian": GAUSSIAN_SMOOTHING,
}
TAUGHT_PERCENT = 70

Examples = Sequence[Example[Any]]
Watcher = Callable[[Examples], Iterable[Example[Any]]]
"""Hands each example on, so that a caller can follow a long evaluation or do other work during it."""


@dataclass(frozen=True, slots=True)
class Fit:
    smoothing: float
    training_error: Rate
    unseen_error: Rate


def is_error(log_odds: float, label: str) -> bool:
    """On the wrong side of even odds. Verdicts would hide the errors of heavy smoothing among the unsure."""
    return (log_odds > 0) != (label == SPAM)


def split(examples: Examples) -> tuple[Examples, Examples]:
    """The older part of each class, and the rest. A single cut could leave a class out of either part."""
    sizes = Counter(example.label for example in examples)
    room = {label: size * TAUGHT_PERCENT // 100 for label, size in sizes.items()}
    taught: list[Example[Any]] = []
    unseen: list[Example[Any]] = []
    for example in examples:
        (taught if room[example.label] > 0 else unseen).append(example)
        room[example.label] -= 1
    return taught, unseen


def fit(
    recipe: Recipe[Any], smoothing: float, taught: Examples, unseen: Examples, watch: Watcher = iter
) -> Fit:
    model, known = recipe.model(Task.SPAM, smoothing), Known()
    for example in watch(taught):
        teach(example, model, known)
    return Fit(smoothing, _error(model, known, watch(taught)), _error(model, known, watch(unseen)))


def _error(model: NaiveBayes[Any], known: Known, examples: Iterable[Example[Any]]) -> Rate:
    return Rate.of(
        is_error(judge(one, model, Task.SPAM, known=known).log_odds, one.label) for one in examples
    )
