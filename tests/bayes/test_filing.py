import pytest

from mailfilter.bayes import FilingMultinomial, FilingSettings, MultinomialSettings, TokenCounts


def taught(*lessons, **filing):
    model = FilingMultinomial(TokenCounts(), MultinomialSettings(), FilingSettings(("subject:",), **filing))
    for text, label in lessons:
        model.learn(text.split(), label)
    return model


def terms(model, text):
    return {one.token: one.contribution for one in model.explain(text.split(), "a", "b").contributions}


def test_mail_with_no_clue_goes_to_the_folder_in_recent_use():
    lessons = [("one", "a")] * 50 + [("two", "b")] * 30
    assert taught(*lessons).ranking(["new"])[0][0] == "b"
    assert taught(*reversed(lessons)).ranking(["new"])[0][0] == "a"


def test_words_outweigh_the_prior_of_a_folder_long_out_of_use():
    model = taught(("tax return", "a"), *[("lunch today", "b")] * 200)
    assert model.ranking(["tax", "return"])[0][0] == "a"


def test_a_word_counts_double_in_the_subject():
    found = terms(taught(("tax subject:tax", "a"), ("lunch", "b")), "tax subject:tax")
    assert found["subject:tax"] == pytest.approx(2 * found["tax"])


def test_the_prior_changes_no_lesson():
    lessons = [("tax due", "a"), ("lunch due", "b"), ("tax lunch", "a")] * 5
    assert list(taught(*lessons).counts.cells()) == list(taught(*lessons, prior_weight=9).counts.cells())


def test_the_explanation_is_the_lead_in_the_ranking():
    model = taught(("tax due", "a"), ("lunch due", "b"), ("trip due", "c"), ("lunch", "b"))
    explanation = model.explain(["tax", "due"], "a", "b")
    assert explanation.prior < 0
    assert explanation.prior + sum(terms(model, "tax due").values()) == pytest.approx(
        model.log_odds(["tax", "due"], "a", "b")
    )
