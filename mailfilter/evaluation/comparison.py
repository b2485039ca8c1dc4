"""Every model on the same spam and ham, in a form that can be stored as JSON."""

import sys
from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from typing import Any

from mailfilter.bayes import Document
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.senders import Facts

from .overfitting import SMOOTHINGS, TAUGHT_PERCENT, Examples, Fit, Watcher, fit, split
from .protocol import Example, Outcome, Task, replay
from .recipes import RECIPES
from .summary import Rate, summarise


@dataclass(frozen=True, slots=True)
class Trial:
    """How one model did."""

    summary: dict[str, Any]
    """As `evaluate --json` prints it."""
    outcomes: list[Outcome]
    fits: list[Fit]

    def to_json(self) -> dict[str, Any]:
        return {
            "summary": self.summary,
            "outcomes": [astuple(outcome) for outcome in self.outcomes],
            "fits": [asdict(one) for one in self.fits],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Trial":
        fits = [
            Fit(one["smoothing"], Rate(**one["training_error"]), Rate(**one["unseen_error"]))
            for one in stored["fits"]
        ]
        return cls(stored["summary"], [_outcome(*outcome) for outcome in stored["outcomes"]], fits)


def _outcome(
    label: str, verdict: str, log_odds: float, is_ready: bool, checks: Iterable[str] = ()
) -> Outcome:
    return Outcome(label, verdict, log_odds, is_ready, tuple(checks))


def read_examples(mail: Iterable[tuple[ParsedMessage, str]]) -> dict[str, Examples]:
    """What each model reads from some labelled mail, of which only one message is held at a time."""
    readers: dict[Any, list[Example[Any]]] = {recipe.features: [] for recipe in RECIPES.values()}
    for message, label in mail:
        facts = Facts.of(message)
        for read, examples in readers.items():
            features = _interned(read(message))
            examples.append(Example(features, label, facts))
    return {
        name: [one if recipe.has_checks else replace(one, facts=None) for one in readers[recipe.features]]
        for name, recipe in RECIPES.items()
    }


def _interned(features: Sequence[Any]) -> Sequence[Any]:
    """Most tokens recur, and one copy of each takes a fraction of the memory."""
    if isinstance(features, Document):
        return Document(map(sys.intern, features), list(map(sys.intern, features.text)))
    return [sys.intern(one) if isinstance(one, str) else one for one in features]


def compare(examples: Mapping[str, Examples], watch: Watcher = iter) -> dict[str, Trial]:
    steps = comparing(examples, watch)
    while True:
        try:
            next(steps)
        except StopIteration as end:
            trials: dict[str, Trial] = end.value
            return trials


def comparing(
    examples: Mapping[str, Examples], watch: Watcher, servers: Collection[str] = ()
) -> Generator[None, None, dict[str, Trial]]:
    """`compare`, with a pause after each pass over the examples."""
    trials = {}
    for name, recipe in RECIPES.items():
        outcomes = list(replay(watch(examples[name]), recipe.model(Task.SPAM), Task.SPAM, servers=servers))
        taught, unseen = split(examples[name])
        fits = []
        for smoothing in SMOOTHINGS:
            yield
            fits.append(fit(recipe, smoothing, taught, unseen, watch))
        trials[name] = Trial(asdict(summarise(outcomes, Task.SPAM)), outcomes, fits)
    return trials


def steps_to_compare(messages: int) -> int:
    """About how many examples `compare` passes to its watcher."""
    return round(len(RECIPES) * messages * (1 + len(SMOOTHINGS) * (1 + TAUGHT_PERCENT / 100)))
