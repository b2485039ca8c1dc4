"""Gaussian naive Bayes: each feature is a number, normally distributed within each class."""

from collections.abc import Iterable, Sequence

import numpy as np

from .base import Floats, NaiveBayes, log_frequencies
from .counts import Integers

_LEAST_VARIANCE = 1e-100


class Gaussian(NaiveBayes[Sequence[float]]):
    """Maximum-likelihood means and variances, with a row for each feature and a column for each class.

    `smoothing` is the share of the widest feature's variance that is added to every variance, so that a
    feature which is constant in one class has a density.
    """

    def __init__(self, names: Iterable[str], classes: Iterable[str] = (), smoothing: float = 1e-9) -> None:
        self.names = tuple(names)
        self.smoothing = smoothing
        self._classes = list(classes)
        self.examples: Integers = np.zeros(len(self._classes), np.int64)
        self.means: Floats = np.zeros((len(self.names), len(self._classes)))
        self._squared_deviations: Floats = np.zeros_like(self.means)

    @property
    def classes(self) -> list[str]:
        return self._classes

    @property
    def variances(self) -> Floats:
        """Before smoothing."""
        variances: Floats = self._squared_deviations / np.maximum(self.examples, 1)
        return variances

    def learn(self, features: Sequence[float], label: str) -> int:
        """Welford's update, which stays accurate where a sum of squares would cancel."""
        values = self._checked(features)
        column = self._column(label)
        self.examples[column] += 1
        deviation = values - self.means[:, column]
        self.means[:, column] += deviation / self.examples[column]
        self._squared_deviations[:, column] += deviation * (values - self.means[:, column])
        return 1

    def log_priors(self) -> Floats:
        return log_frequencies(self.examples)

    def evidence(self, features: Sequence[float]) -> tuple[Sequence[str], Floats]:
        values = self._checked(features)
        seen = self.examples > 0
        if not seen.any():
            return self.names, np.zeros_like(self.means)
        overall = self._overall_variances()
        variances = np.maximum(self.variances + self.smoothing * overall.max(), _LEAST_VARIANCE)
        terms: Floats = -0.5 * (
            np.log(2 * np.pi * variances) + (values[:, None] - self.means) ** 2 / variances
        )
        # A feature that has never varied gives every class the same term, so large that it drowns the rest.
        terms[overall == 0] = 0
        # An empty class has no density. The worst of the others' keeps it finite and last.
        terms[:, ~seen] = terms[:, seen].min(axis=1, keepdims=True)
        return self.names, terms

    def _overall_variances(self) -> Floats:
        """Each feature's variance over all examples: exactly zero where it is constant."""
        shares = self.examples / self.examples.sum()
        offsets = self.means - self.means[:, [self.examples.argmax()]]
        between = (offsets - (offsets @ shares)[:, None]) ** 2
        overall: Floats = (self.variances + between) @ shares
        return overall

    def _checked(self, features: Sequence[float]) -> Floats:
        values = np.asarray(features, np.float64)
        if values.shape != (len(self.names),) or not np.isfinite(values).all():
            raise ValueError(f"An example needs a finite number for each of: {', '.join(self.names)}.")
        return values

    def _column(self, label: str) -> int:
        if label not in self._classes:
            self._classes.append(label)
            self.examples = np.append(self.examples, 0)
            self.means = np.pad(self.means, ((0, 0), (0, 1)))
            self._squared_deviations = np.pad(self._squared_deviations, ((0, 0), (0, 1)))
        return self._classes.index(label)
