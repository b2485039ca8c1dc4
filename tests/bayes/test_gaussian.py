import math

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.datasets import load_iris

from mailfilter.bayes import Gaussian

IRIS = load_iris()
PETALS, SPECIES = IRIS.data[:, 2:], IRIS.target_names[IRIS.target]


def trained(rows, labels, **options):
    model = Gaussian([f"feature {number}" for number in range(len(rows[0]))], **options)
    for row, label in zip(rows, labels, strict=True):
        model.learn(row, label)
    return model


def test_iris_petals_give_96_percent_on_the_training_data():
    model = trained(PETALS, SPECIES)
    assert sum(model.predict(row) == name for row, name in zip(PETALS, SPECIES, strict=True)) == 144


def test_it_is_a_multivariate_normal_with_diagonal_covariance():
    model = trained(PETALS, SPECIES, smoothing=0)
    found = np.array([model.scores(row) - model.log_priors() for row in PETALS])
    for column, name in enumerate(model.classes):
        rows = PETALS[name == SPECIES]
        normal = multivariate_normal(rows.mean(axis=0), np.diag(rows.var(axis=0)))
        np.testing.assert_allclose(found[:, column], normal.logpdf(PETALS), rtol=0, atol=1e-9)


def test_a_small_spread_around_a_huge_mean_keeps_its_variance():
    rows = 1e9 + np.random.default_rng(0).normal(size=(2000, 1))
    assert trained(rows, "a" * 2000).variances[0, 0] == pytest.approx(rows.var(), rel=1e-6)


@pytest.mark.parametrize("smoothing", [0, 1e-9])
def test_a_constant_feature_changes_nothing_whatever_value_it_later_has(smoothing):
    plain = trained(PETALS, SPECIES, smoothing=smoothing)
    padded = trained(np.pad(PETALS, ((0, 0), (0, 1)), constant_values=0.1), SPECIES, smoothing=smoothing)
    assert padded.predict_log_proba([5, 1.6, 900]) == pytest.approx(plain.predict_log_proba([5, 1.6]))


@pytest.mark.parametrize("smoothing", [0, 1e-9])
@pytest.mark.parametrize("rows", [[[1]], [[1], [1]], [[1], [2]]])
def test_an_empty_class_and_single_examples_give_no_nan(rows, smoothing):
    model = trained(rows, "yz"[: len(rows)], classes=["empty"], smoothing=smoothing)
    assert np.isfinite(model.predict_log_proba([1.1])).all()
    assert model.predict([1.1]) == "y"


def test_an_untaught_model_is_even():
    assert Gaussian(["size"], "ab").log_odds([3], "a", "b") == 0


@pytest.mark.parametrize("row", [[1], [1, math.nan], [1, math.inf]])
def test_a_bad_example_is_refused_and_teaches_nothing(row):
    model = Gaussian(["length", "width"])
    with pytest.raises(ValueError, match="length, width"):
        model.learn(row, "a")
    assert model.classes == []
