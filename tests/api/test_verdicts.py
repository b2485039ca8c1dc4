import math
from queue import Queue

import pytest

from mailfilter.senders.facts import GTUBE
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.mailbox import verdict_log
from tests.support.mail import ham_mail, make_mail, spam_mail, train


@pytest.mark.parametrize(
    ("raw", "verdict"), [(spam_mail(), "spam"), (ham_mail(), "ham")], ids=["spam", "ham"]
)
def test_classify_agrees_with_storing(api, owner, raw, verdict):
    train(owner)
    judgement = api.send("POST", "classify/", raw).json()
    stored = api.send("POST", "messages/", raw)
    assert stored.status_code == 201
    assert judgement["verdict"] == verdict
    assert judgement == pytest.approx({field: stored.json()[field] for field in judgement})


def test_classify_only_reads_the_token_the_classifier_and_the_counts(
    api, django_assert_max_num_queries, monkeypatch
):
    # As in a server, which writes its log in the background.
    monkeypatch.setattr(verdict_log, "_waiting", Queue())
    api.get("model/")
    with django_assert_max_num_queries(4) as queries:
        assert api.send("POST", "classify/", spam_mail()).json()["verdict"] == "unsure"
    assert all(query["sql"].startswith("SELECT") for query in queries)


def test_an_explanation_is_the_whole_sum_under_the_current_model(api, owner, message):
    route = f"messages/{message.pk}/explanation/"
    assert {"log_odds": 0, "is_ready": False}.items() <= api.get(route).items()
    train(owner)
    explanation = api.get(route)
    terms = {one["token"]: one["contribution"] for one in explanation["contributions"]}
    assert explanation["prior"] + math.fsum(terms.values()) == pytest.approx(
        explanation["log_odds"], abs=1e-9
    )
    assert explanation["log_odds"] == pytest.approx(
        api.send("POST", "classify/", spam_mail()).json()["log_odds"]
    )
    assert terms.keys() == set(read(spam_mail()).tokens)
    assert terms["当選"] > 0
    assert explanation["verdict"] == "spam"


def test_a_check_is_named_wherever_a_verdict_is_given(api):
    raw = make_mail(body=GTUBE)
    stored = api.send("POST", "messages/", raw).json()
    explanation = api.get(f"messages/{stored['id']}/explanation/")
    assert stored["checks"] == explanation["checks"] == api.send("POST", "classify/", raw).json()["checks"]
    assert stored["checks"][0]["name"] == "gtube"
    assert explanation["contributions"][0]["token"] == "check:gtube"
