import numpy as np
import pytest

from mailfilter.bayes import TextbookMultinomial

FOOTBALL = [["岡田", "監督", "オーナー"], ["リーグ", "開幕", "浦和"], ["チャンピオン", "リーグ", "優勝"]]
POLITICS = [["首相", "国会", "解散"], ["選挙", "投票", "首相"], ["予算", "国会", "審議"]]


def trained(smoothing):
    model = TextbookMultinomial(smoothing=smoothing)
    for label, documents in (("football", FOOTBALL), ("politics", POLITICS)):
        for document in documents:
            model.learn(document, label)
    return model


def test_unsmoothed_likelihood_is_the_share_of_the_class_words():
    assert trained(smoothing=0).likelihood("リーグ", "football") == pytest.approx(2 / 9)


def test_add_one_smoothing_lets_a_document_with_a_new_word_find_its_class():
    model = trained(smoothing=1)
    assert model.predict(["チャンピオン", "リーグ", "オーナー", "ジーコ"]) == "football"
    assert model.likelihood("ジーコ", "football") == pytest.approx(1 / (9 + 15))


def test_priors_are_the_class_frequencies():
    model = TextbookMultinomial(["spam", "ham"])
    for label in ["spam"] * 90 + ["ham"] * 10:
        model.learn(["word"], label)
    assert np.exp(model.log_priors()) == pytest.approx([0.9, 0.1])
