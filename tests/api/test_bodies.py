import pytest
from django.test.client import MULTIPART_CONTENT, encode_multipart

from mailfilter.mail.limits import MEGABYTE, Limits
from mailfilter.models import Message
from tests.api.client import error_of
from tests.support.mail import make_mail

pytestmark = pytest.mark.parametrize("route", ["messages/", "classify/"])


@pytest.mark.parametrize(
    "content_type",
    ["", "text/plain", "application/x-www-form-urlencoded", "application/json", "multipart/mixed", "?;;="],
)
def test_a_message_is_read_whatever_its_content_type(api, route, content_type):
    response = api.send("POST", route, make_mail(body="a=b&c=%ff"), content_type, accept="text/html")
    assert response.json()["verdict"] == "unsure"


def test_a_message_may_be_larger_than_djangos_limit_for_forms(api, route, settings):
    raw = make_mail() + b"\n" * settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    assert api.send("POST", route, raw).json()["verdict"] == "unsure"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"just some words", "no mail header"),
        (b"\0\1\2", "binary"),
        (b"%PDF-1.7", "PDF"),
        (b'{"raw": "From: a@example.com"}', "JSON"),
        (b"From: a@example.comTo: b@example.comSubject: HiText", "--data-binary"),
    ],
)
def test_what_is_not_mail_is_refused_with_the_reason(api, route, body, reason):
    response = api.send("POST", route, body)
    assert error_of(response) == (400, "not_mail")
    assert reason in response.json()["detail"]
    assert not Message.objects.exists()


def test_a_form_upload_is_told_how_to_send_the_message(api, route):
    form = encode_multipart("BoUnDaRyStRiNg", {"file": make_mail()})
    response = api.send("POST", route, form, MULTIPART_CONTENT)
    assert error_of(response) == (400, "not_mail")
    assert "--data-binary" in response.json()["detail"]


def test_one_byte_past_the_size_limit_is_refused_unread(api, route, settings):
    settings.MAIL_LIMITS = Limits(message_bytes=MEGABYTE)
    largest = make_mail().ljust(MEGABYTE, b"\n")
    assert api.send("POST", route, largest).json()["verdict"] == "unsure"
    response = api.send("POST", route, largest + b"\n")
    assert error_of(response) == (413, "over_limit")
    assert "1 MB" in response.json()["detail"]
    assert len(response.wsgi_request.read()) == MEGABYTE + 1


def test_the_parsers_other_limits_are_named(api, route):
    response = api.send("POST", route, b"Subject: more\n" * 100_000)
    assert error_of(response) == (413, "over_limit")
    assert "header" in response.json()["detail"]
