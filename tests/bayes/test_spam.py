import math
import random

import pytest

from mailfilter import policy
from mailfilter.bayes import Document
from mailfilter.evaluation import RECIPES, Task

GOOD, BAD = ([f"{kind}{number}" for number in range(400)] for kind in ("good", "bad"))
HEADERS = {label: [f"header:x:{label}{number}" for number in range(20)] for label in ("spam", "ham")}


def document(text, header=(), links=()):
    return Document(dict.fromkeys([*header, *links, *text[:1000]]), text)


@pytest.fixture
def model():
    chance, taught = random.Random(0), RECIPES["multinomial"].model(Task.SPAM)
    for _ in range(60):
        for label, words in (("spam", BAD), ("ham", GOOD)):
            header = chance.sample(HEADERS[label], 8)
            taught.learn(document(chance.sample(words, 60), header, [f"link:{label}.example"]), label)
    return taught


def padded(before, after, header=()):
    chance = random.Random(1)
    text = chance.choices(GOOD, k=before) + BAD[:60] + chance.choices(GOOD, k=after)
    return document(text, header, ["link:ham.example"])


def score(model, tokens):
    return model.log_odds(tokens, "spam", "ham")


@pytest.mark.parametrize(("before", "after"), [(400, 0), (1800, 0), (900, 900), (0, 1800)])
def test_padding_buys_nothing_and_has_no_term(model, before, after):
    spam = padded(before, after, HEADERS["spam"])
    terms = {one.token: one.contribution for one in model.explain(spam, "spam", "ham").contributions}
    assert score(model, spam) > policy.SPAM_THRESHOLD and model.terms(spam).by_passage
    assert min(terms.values()) >= 0 and "link:ham.example" not in terms


def test_a_long_text_cannot_change_what_the_header_says(model):
    def header_terms(text):
        explanation = model.explain(document(text, HEADERS["ham"]), "spam", "ham")
        return [one for one in explanation.contributions if one.token.startswith("header:")]

    assert header_terms(GOOD[:5]) == header_terms(GOOD) != []


def test_a_few_bad_words_in_good_mail_do_not_decide(model):
    mail = document(GOOD[:200] + BAD[:4] + GOOD[200:], HEADERS["ham"])
    assert score(model, mail) < policy.HAM_THRESHOLD and not model.terms(mail).by_passage


def test_padded_spam_teaches_its_passage_even_if_that_is_new_and_good_mail_teaches_all(model):
    novel = [f"novel{number}" for number in range(30)]
    for spam, passage in ((padded(900, 900), BAD[:60]), (document(GOOD * 3 + novel + GOOD), novel)):
        known = set(model.counts.vocabulary())
        lesson = set(model.lesson_from(spam, "spam"))
        assert len(lesson & set(GOOD) & known) <= 5 and "link:ham.example" not in lesson
        assert len(lesson & set(passage)) >= len(passage) - 5
        assert model.lesson_from(spam, "ham") == spam


@pytest.mark.parametrize("seed", range(25))
def test_the_explanation_gives_the_models_own_sum(model, seed):
    chance = random.Random(seed)
    model.ignored = frozenset(chance.sample(GOOD + BAD, chance.choice([0, 40])))
    runs = [chance.choices(chance.choice([GOOD, GOOD, BAD]), k=chance.randrange(700)) for _ in range(3)]
    mail = document(
        [word for run in runs for word in run], chance.sample([*HEADERS["spam"], *HEADERS["ham"]], 9)
    )
    explanation = model.explain(mail, "spam", "ham")
    total = math.fsum(one.contribution for one in explanation.contributions)
    assert total == pytest.approx(score(model, mail), abs=1e-9) == explanation.log_odds
    assert not model.ignored & {one.token for one in explanation.contributions}


def test_a_passage_is_scored_as_the_lesson_that_it_gives(model):
    spam = padded(900, 900, HEADERS["spam"])
    assert score(model, model.lesson_from(spam, "spam")) == pytest.approx(score(model, spam))


def test_a_label_is_learned_past_the_usual_weight_while_it_is_on_the_wrong_side(model):
    model.relearn(["offer", "today"], "spam", 12)
    assert model.learn(["offer", "today"], "ham") > policy.SPAM_SETTINGS.max_weight
    assert score(model, ["offer", "today"]) < policy.SPAM_THRESHOLD


@pytest.mark.parametrize(("language", "letter"), [("cjk:ja", "語"), ("cyrillic:ru", "я"), ("latin:de", "e")])
def test_a_language_met_in_one_class_says_little_until_the_other_has_it_too(model, language, letter):
    common, pitch, note = ([f"{kind}{n}{letter}" for n in range(40)] for kind in ("common", "pitch", "note"))
    marks = [f"language:{language}", "charset:its-own"]
    for _ in range(10):
        model.relearn([*marks, *common, *pitch], "spam", 3)
    assert 0 < score(model, [*marks, *common, *note]) < policy.SPAM_THRESHOLD
    for _ in range(10):
        model.relearn([*marks, *common, *note], "ham", 3)
    assert score(model, [*marks, *common, *note]) < policy.HAM_THRESHOLD
    assert score(model, [*marks, *common, *pitch]) > policy.SPAM_THRESHOLD


def test_another_script_as_padding_does_not_silence_the_pitch(model):
    padding = [f"pad{number}語" for number in range(60)]
    model.relearn(["language:cjk:ja", *padding], "ham", 3)
    assert score(model, ["language:cjk:ja", "language:latin:en", *padding, *BAD[:60]]) > policy.SPAM_THRESHOLD
