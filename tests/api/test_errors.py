import pytest
from django.test import Client

from mailfilter.api.bodies import MAX_JSON_BYTES
from tests.api.client import error_of


@pytest.mark.parametrize("method", ["GET", "POST", "DELETE"])
@pytest.mark.parametrize("route", ["nothing/", "messages/x/", "messages/-1/", "a%0Ab/", "%ff/", "messages"])
def test_an_unknown_route_is_a_json_404(method, route):
    response = Client(enforce_csrf_checks=True).generic(method, f"/api/v1/{route}")
    assert error_of(response) == (404, "not_found")
    assert ("slash" in response.json()["detail"]) == (route == "messages")


@pytest.mark.parametrize("digits", [9, 19, 30, 5000])
@pytest.mark.parametrize(
    ("method", "route"),
    [
        ("GET", "messages/{}/"),
        ("GET", "messages/{}/explanation/"),
        ("PUT", "messages/{}/feedback/"),
        ("DELETE", "messages/{}/feedback/"),
        ("DELETE", "tokens/{}/"),
    ],
)
def test_an_id_of_any_size_is_simply_not_found(api, method, route, digits):
    assert error_of(api.send(method, route.format("9" * digits), {"label": "spam"})) == (404, "not_found")


def test_a_wrong_method_is_told_the_right_ones(api):
    response = api.send("GET", "classify/")
    assert error_of(response) == (405, "method_not_allowed")
    assert "POST" in response["Allow"]


@pytest.mark.parametrize(
    "body",
    [b"{", b"label=spam", b"\xff", b"[]", b"null", b"[" * 100_000, b"9" * 5000, rb'{"label": "\ud800"}'],
    ids=lambda body: repr(body[:20]),
)
def test_bad_json_is_a_400(api, message, body):
    response = api.send("PUT", f"messages/{message.pk}/feedback/", body, "application/json")
    assert error_of(response) == (400, "bad_json")


def test_json_has_a_size_limit(api, message):
    response = api.send("PUT", f"messages/{message.pk}/feedback/", {"label": "x" * MAX_JSON_BYTES})
    assert error_of(response) == (413, "over_limit")


def test_too_many_parameters_are_a_400(api):
    assert error_of(api.send("GET", "messages/?" + "a=1&" * 2000)) == (400, "bad_request")


def test_a_fault_of_the_server_keeps_the_shape_and_goes_only_to_the_log(api, monkeypatch, caplog):
    def fail(owner):
        raise RuntimeError("private cause")

    monkeypatch.setattr("mailfilter.api.model.model_status", fail)
    response = api.client.get("/api/v1/model/")
    assert error_of(response) == (500, "server_error")
    assert "private cause" in caplog.text
    assert "private cause" not in response.text
