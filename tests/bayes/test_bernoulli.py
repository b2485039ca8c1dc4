import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.bayes import ABSENT_TOKENS, Bernoulli

documents = st.lists(st.sampled_from("abcdefgh"))


@given(st.lists(st.tuples(documents, st.sampled_from("xyz"))), documents)
def test_the_explanation_is_the_sum_over_the_whole_vocabulary(examples, document):
    model = Bernoulli("xyz")
    for tokens, label in examples:
        model.learn(tokens, label)

    def chance(token, label):
        held = [token in tokens for tokens, other in examples if other == label]
        return (sum(held) + 1) / (len(held) + 2)

    expected = dict.fromkeys([*document, ABSENT_TOKENS], 0.0)
    for token in {token for tokens, _ in examples for token in tokens}:
        if token in document:
            expected[token] = math.log(chance(token, "x") / chance(token, "y"))
        else:
            expected[ABSENT_TOKENS] += math.log((1 - chance(token, "x")) / (1 - chance(token, "y")))
    explanation = model.explain(document, "x", "y")
    assert {one.token: one.contribution for one in explanation.contributions} == pytest.approx(expected)
    assert explanation.log_odds == pytest.approx(model.log_odds(document, "x", "y"), abs=1e-9)


def test_an_empty_class_gives_no_nan_and_is_not_chosen():
    model = Bernoulli(["empty", "full"])
    assert np.exp(model.predict_log_proba(["a"])) == pytest.approx([0.5, 0.5])
    model.learn(["a"], "full")
    assert np.isfinite(model.predict_log_proba(["b"])).all()
    assert model.predict(["b"]) == "full"


def test_no_smoothing_is_refused():
    with pytest.raises(ValueError, match="above zero"):
        Bernoulli(smoothing=0)
