import pytest

from mailfilter.triage.classifier.learning import learn_all
from tests.support.mail import train


@pytest.fixture(autouse=True)
def trained(owner):
    train(owner)
    learn_all(owner.pk)


def count(api):
    return sum(each["count"] for each in api.get("model/counts/?token=casino")["classes"])


def test_lessons_add_up_to_the_count_and_can_be_withdrawn(api, owner):
    lessons, before = api.get("model/lessons/?token=casino")["results"], count(api)
    assert sum(lesson["weight"] for lesson in lessons) == before > 0
    assert api.send("DELETE", f"model/lessons/{lessons[0]['id']}/").status_code == 202
    learn_all(owner.pk)
    assert count(api) == before - lessons[0]["weight"]


def test_a_word_is_left_out_once_or_ignored_for_good(api, message):
    def score(query=""):
        return api.get(f"messages/{message.pk}/explanation/?{query}")["log_odds"]

    whole, without = score(), score("leave_out=casino")
    assert without != whole
    api.send("PUT", "model/ignored/?token=casino")
    assert (api.get("model/ignored/")["tokens"], score()) == (["casino"], pytest.approx(without))
    api.send("DELETE", "model/ignored/?token=casino")
    assert score() == pytest.approx(whole)


def test_a_rebuild_is_queued_and_a_reset_needs_confirming(api):
    assert api.send("POST", "model/rebuild/").json()["is_rebuilding"]
    assert api.send("POST", "model/reset/", {"confirm": False}).status_code == 400
    assert count(api) > 0
    api.send("POST", "model/reset/", {"confirm": True})
    assert count(api) == 0
