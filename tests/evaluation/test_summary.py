import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.evaluation import Outcome, Rate, Task, learning_curve, roc_curve, summarise
from mailfilter.evaluation.ranking import Ranks

scores = st.lists(st.integers(-4, 4), min_size=1)


def scored(ham, spam):
    return [
        Outcome(label, "unsure", one, True) for label, some in (("ham", ham), ("spam", spam)) for one in some
    ]


@given(scores, scores)
def test_one_minus_roca_is_the_share_of_misranked_pairs_and_the_area_above_the_curve(ham, spam):
    expected = 100 * np.mean([(one > other) + (one == other) / 2 for one in ham for other in spam])
    assert Ranks(scored(ham, spam)).misranked_percent() == pytest.approx(expected)
    across, up = roc_curve(scored(ham, spam))
    assert 100 - np.trapezoid(up, across) / 100 == pytest.approx(expected, abs=1e-9)


def test_the_interval_is_repeatable_and_as_wide_as_sampling_theory_says():
    # With every spam at one score, the figure is a binomial share: 20% of 400, standard error 2.
    outcomes = scored([-1] * 320 + [1] * 80, [0] * 50)
    summary = summarise(outcomes, Task.SPAM)
    assert summary.one_minus_roca_interval == pytest.approx((20 - 3.92, 20 + 3.92), abs=0.5)
    assert summary == summarise(outcomes, Task.SPAM)


def test_each_rate_is_taken_over_its_own_messages():
    outcomes = [
        Outcome("ham", "unsure", 9, False),
        Outcome("ham", "spam", 4.6, True),
        Outcome("ham", "ham", -4.6, True),
        Outcome("ham", "ham", -1, True),
        Outcome("spam", "ham", -4.5, True),
        Outcome("spam", "unsure", 0, True),
    ]
    summary = summarise(outcomes, Task.SPAM)
    assert (summary.overall.ham_called_spam, summary.overall.spam_let_through) == (
        Rate(1, 4, 25),
        Rate(1, 2, 50),
    )
    assert (summary.overall.unsure.count, summary.once_ready.unsure) == (2, Rate(1, 5, 20))
    assert summary.once_ready.ham_called_spam.total == 3
    assert summary.wrong_when_certain == Rate(1, 2, 50)


@pytest.mark.parametrize("ham", [[], [1, 2]])
def test_a_missing_class_gives_no_figure_rather_than_nan(ham):
    summary = summarise(scored(ham, []), Task.SPAM)
    assert (summary.one_minus_roca_percent, summary.overall.spam_let_through.percent) == (None, None)


def test_the_learning_curve_is_the_share_so_far_and_reaches_the_last_message():
    seen, shares = learning_curve([True] * 10 + [False] * 1990)
    assert (seen[0], seen[-1]) == (1, 2000)
    assert shares == pytest.approx(100 * np.minimum(seen, 10) / seen)
