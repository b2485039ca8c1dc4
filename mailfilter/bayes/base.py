"""What every event model shares: a class's score is its prior plus one term for each feature."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Features = TypeVar("Features")


def sigmoid(log_odds: float) -> float:
    shrunk = math.exp(-abs(log_odds))
    return (1 if log_odds >= 0 else shrunk) / (1 + shrunk)


def log_frequencies(examples: NDArray[np.int64]) -> Floats:
    """Log priors from class sizes. An empty class is all but impossible, yet finite, so no NaN follows."""
    weights = np.maximum(examples, 1e-300)
    log_shares: Floats = np.log(weights) - np.log(weights.sum())
    return log_shares


@dataclass(frozen=True, slots=True)
class Contribution:
    token: str
    contribution: float
    shared: float = 0.0
    """The part of it that colleagues taught."""
    starter: float = 0.0
    """The part of it that came from the starter."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """The log-odds of `label` against another class: the prior plus every contribution."""

    label: str
    against: str
    prior: float
    contributions: tuple[Contribution, ...]
    log_odds: float

    @property
    def probability(self) -> float:
        return sigmoid(self.log_odds)


class NaiveBayes(ABC, Generic[Features]):
    @property
    @abstractmethod
    def classes(self) -> list[str]:
        """The labels, in the order of every array's last axis."""

    @abstractmethod
    def learn(self, features: Features, label: str) -> int:
        """Take in one example, and return the weight that it was given."""

    def lesson_from(self, features: Features, label: str) -> Features:
        """The part of an example that should be learned under this label."""
        return features

    @abstractmethod
    def log_priors(self) -> Floats: ...

    @abstractmethod
    def evidence(self, features: Features) -> tuple[Sequence[str], Floats]:
        """The features' names, and a row for each with its term in every class's score."""

    def scores(self, features: Features) -> Floats:
        scores: Floats = self.log_priors() + self.evidence(features)[1].sum(axis=0)
        return scores

    def predict_log_proba(self, features: Features) -> Floats:
        scores = self.scores(features)
        normalised: Floats = scores - np.logaddexp.reduce(scores)
        return normalised

    def ranking(self, features: Features) -> list[tuple[str, float]]:
        """Each class and its score, best first. Ties go by name, whatever order classes were met in."""
        if not self.classes:
            return []
        scored = zip(self.classes, self.scores(features).tolist(), strict=True)
        return sorted(scored, key=lambda pair: (-pair[1], pair[0]))

    def predict(self, features: Features) -> str:
        return self.ranking(features)[0][0]

    def log_odds(self, features: Features, label: str, against: str) -> float:
        scores = self.scores(features)
        return float(scores[self.classes.index(label)] - scores[self.classes.index(against)])

    def explain(self, features: Features, label: str, against: str) -> Explanation:
        """The terms of `log_odds`, strongest first."""
        first, second = self.classes.index(label), self.classes.index(against)
        names, terms = self.evidence(features)
        priors = self.log_priors()
        prior = float(priors[first] - priors[second])
        differences = (terms[:, first] - terms[:, second]).tolist()
        contributions = sorted(map(Contribution, names, differences), key=lambda one: -abs(one.contribution))
        return Explanation(label, against, prior, tuple(contributions), math.fsum([prior, *differences]))
