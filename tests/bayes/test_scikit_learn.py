"""Each textbook form gives scikit-learn's probabilities."""

import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB

from mailfilter.bayes import Bernoulli, Gaussian, TextbookMultinomial

WORDS = [f"word{number}" for number in range(30)]


def as_tokens(row):
    return np.repeat(WORDS, row).tolist()


def assert_agree(model, peer, rows, classes, as_features):
    labels = [classes[number % len(classes)] for number in np.random.default_rng(1).integers(0, 7, 100)]
    for row, label in zip(rows[:100], labels, strict=True):
        model.learn(as_features(row), label)
    expected = peer.fit(rows[:100], labels).predict_log_proba(rows[100:])
    order = [model.classes.index(label) for label in peer.classes_]
    found = [model.predict_log_proba(as_features(row))[order] for row in rows[100:]]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("classes", ["ab", "abcde"])
@pytest.mark.parametrize("smoothing", [1.0, 0.05])
@pytest.mark.parametrize(("ours", "theirs"), [(TextbookMultinomial, MultinomialNB), (Bernoulli, BernoulliNB)])
def test_token_models_agree(ours, theirs, smoothing, classes):
    rows = np.random.default_rng(0).poisson(np.linspace(0.1, 3, len(WORDS)), (130, len(WORDS)))
    assert_agree(ours(smoothing=smoothing), theirs(alpha=smoothing), rows, classes, as_tokens)


@pytest.mark.parametrize("classes", ["ab", "abcde"])
@pytest.mark.parametrize("smoothing", [1e-9, 0.01])
def test_gaussian_agrees(smoothing, classes):
    rows = np.random.default_rng(0).normal([0, 50, -3], [1, 20, 0.1], (130, 3))
    assert_agree(
        Gaussian("xyz", smoothing=smoothing), GaussianNB(var_smoothing=smoothing), rows, classes, list
    )
