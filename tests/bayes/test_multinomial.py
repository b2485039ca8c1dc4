import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.bayes import Multinomial, TextbookMultinomial, TokenCounts, sigmoid

CLASSES = ["a", "b", "c"]
documents = st.lists(st.sampled_from([f"w{number}" for number in range(30)]), max_size=25)
histories = st.lists(st.tuples(documents, st.sampled_from(CLASSES)), max_size=20)


def trained(history):
    model = Multinomial(TokenCounts(CLASSES))
    return model, [model.learn(tokens, label) for tokens, label in history]


@pytest.mark.parametrize(
    "make", [lambda: Multinomial(TokenCounts(CLASSES)), lambda: TextbookMultinomial(CLASSES)]
)
@given(history=histories, tokens=documents)
def test_prior_plus_contributions_is_the_log_odds(make, history, tokens):
    model = make()
    for example in history:
        model.learn(*example)
    explanation = model.explain(tokens, "a", "c")
    total = explanation.prior + sum(one.contribution for one in explanation.contributions)
    assert total == pytest.approx(explanation.log_odds, abs=1e-9)
    assert total == pytest.approx(model.log_odds(tokens, "a", "c"), abs=1e-9)


@given(histories, st.randoms())
def test_unlearning_in_any_order_leaves_nothing(history, random):
    model, weights = trained(history)
    lessons = list(zip(history, weights, strict=True))
    random.shuffle(lessons)
    for (tokens, label), weight in lessons:
        model.unlearn(tokens, label, weight)
    counts = model.counts
    assert (list(counts.cells()), counts.vocabulary_size) == ([], 0)
    assert not counts.totals.any() and not counts.examples.any()


@given(histories, documents)
def test_an_excerpt_scores_and_learns_as_the_whole_table_does(history, tokens):
    whole, _ = trained(history)
    counts = whole.counts
    excerpt = Multinomial(
        TokenCounts.excerpt(
            [cell for cell in counts.cells() if cell[0] in tokens],
            dict(zip(CLASSES, counts.totals.tolist(), strict=True)),
            dict(zip(CLASSES, counts.examples.tolist(), strict=True)),
            counts.vocabulary_size,
        )
    )
    assert excerpt.learn(tokens, "b") == whole.learn(tokens, "b")
    assert excerpt.scores(tokens) == pytest.approx(whole.scores(tokens), abs=1e-12)


def test_repeating_a_word_changes_nothing_and_a_new_word_contributes_nothing():
    model, _ = trained([(["cash", "now"], "a"), (["agenda", "now"], "b")])
    assert model.log_odds(["cash"] * 50, "a", "b") == model.log_odds(["cash"], "a", "b") > 0
    assert model.explain(["cash", "unheard"], "a", "b").contributions[-1].contribution == 0


def test_an_example_that_is_already_well_known_gets_no_weight():
    spam, ham = [f"s{number}" for number in range(200)], [f"h{number}" for number in range(200)]
    _, weights = trained([(spam, "a"), (ham, "b"), (spam, "a"), (spam, "a"), (spam, "a")])
    assert weights[0] > 0 and weights[-1] == 0


def test_sigmoid_does_not_overflow():
    assert (sigmoid(-5000), sigmoid(0), sigmoid(5000)) == (0, 0.5, 1)
