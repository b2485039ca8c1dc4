import pytest

from mailfilter.models import Door, Feedback
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.learning import learn
from tests.api.client import error_of


@pytest.fixture
def route(message):
    return f"messages/{message.pk}/feedback/"


@pytest.mark.parametrize(("label", "place"), [("spam", "spam"), ("ham", "inbox")])
def test_a_label_moves_the_message_at_once_and_waits_for_the_worker(api, owner, route, label, place):
    response = api.send("PUT", route, {"label": label})
    assert (response.status_code, response.json()["label"], response.json()["place"]) == (202, label, place)
    assert Feedback.objects.get().door == Door.API
    assert {"version": 0, "pending_feedback": 1}.items() <= api.get("model/").items()
    learn(classifier_of(owner.pk).pk)
    assert {"version": 1, "pending_feedback": 0, f"{label}_labels": 1}.items() <= api.get("model/").items()


def test_the_same_label_twice_is_one_piece_of_feedback(api, route):
    assert [api.send("PUT", route, {"label": "spam"}).status_code for _ in range(2)] == [202, 202]
    assert api.get("model/")["pending_feedback"] == 1


def test_a_withdrawn_label_is_unlearned(api, owner, route):
    api.send("PUT", route, {"label": "spam"})
    learn(classifier_of(owner.pk).pk)
    response = api.send("DELETE", route)
    assert (response.status_code, response.json()["label"], response.json()["place"]) == (202, None, "unsure")
    learn(classifier_of(owner.pk).pk)
    assert api.get("model/")["vocabulary_size"] == 0


def test_withdrawing_no_label_is_harmless(api, route):
    assert api.send("DELETE", route).status_code == 202
    assert not Feedback.objects.exists()


@pytest.mark.parametrize("content_type", ["", "application/x-www-form-urlencoded", "text/plain"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_is_read_however_it_is_declared_or_saved(api, route, content_type, encoding):
    assert api.send("PUT", route, '{"label": "ham"}'.encode(encoding), content_type).json()["label"] == "ham"


@pytest.mark.parametrize(
    "body", [b"", {}, *({"label": bad} for bad in ("unsure", "", None, 1, ["spam"], {}))]
)
def test_a_bad_label_is_named_and_changes_nothing(api, route, body):
    response = api.send("PUT", route, body)
    assert error_of(response) == (400, "invalid")
    assert list(response.json()["fields"]) == ["label"]
    assert not Feedback.objects.exists()
