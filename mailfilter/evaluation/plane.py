"""A Gaussian model of two measurements, which can be drawn whole."""

from collections.abc import Sequence

import numpy as np

from mailfilter.bayes import Gaussian
from mailfilter.bayes.base import Floats


def fit_plane(points: Floats, labels: Sequence[str], classes: Sequence[str], smoothing: float) -> Gaussian:
    model = Gaussian(("across", "up"), classes, smoothing)
    for point, label in zip(points.tolist(), labels, strict=True):
        model.learn(point, label)
    return model


def log_probability_grid(model: Gaussian, across: Floats, up: Floats) -> Floats:
    """Indexed by row, column and class, for two axes of equal length.

    Each measurement has a term of its own, so the terms along the diagonal give the whole grid.
    """
    terms = np.array([model.evidence(point)[1] for point in zip(across, up, strict=True)])
    scores = model.log_priors() + terms[None, :, 0] + terms[:, None, 1]
    normalised: Floats = scores - np.logaddexp.reduce(scores, axis=2, keepdims=True)
    return normalised


def most_telling(measurements: Floats, is_spam: Sequence[bool]) -> list[int]:
    """The columns, led by the one whose means in spam and ham lie the most standard deviations apart."""
    spam = np.array(is_spam)
    gaps = np.abs(measurements[spam].mean(axis=0) - measurements[~spam].mean(axis=0))
    order: list[int] = np.argsort(-gaps / (measurements.std(axis=0) + 1e-9), kind="stable").tolist()
    return order
