import json
from email.message import EmailMessage
from pathlib import Path

import pytest

from mailfilter.models import Door, Message
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train

CASES = Path(__file__).parents[1] / "mail" / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


def test_a_posted_message_is_stored_once(api):
    first, again = (api.send("POST", "messages/", make_mail("会議の件")) for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json() == api.client.get(first["Location"]).json()
    assert Message.objects.get().door == Door.API


def test_a_new_message_is_unsure_unread_and_unlabelled(api):
    raw = make_mail()
    message = api.send("POST", "messages/", raw).json()
    expected = {"verdict": "unsure", "label": None, "date": None, "place": "unsure", "size": len(raw)}
    assert expected.items() <= message.items()
    assert api.get(f"messages/{message['id']}/")["is_read"] is False


def test_a_trained_model_places_what_is_posted(api, owner):
    train(owner)
    spam, ham = (api.send("POST", "messages/", raw).json() for raw in (spam_mail(), ham_mail()))
    assert (spam["verdict"], spam["arrival_verdict"], spam["place"]) == ("spam", "spam", "spam")
    assert (ham["verdict"], ham["place"]) == ("ham", "inbox")
    assert ham["spam_probability"] < 0.5 < spam["spam_probability"]


def test_one_message_adds_its_text_recipients_and_attachments(api):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Cc"] = "a@example.com", "見本 <b@example.jp>", "c@example.jp"
    mail.set_content("資料です。")
    mail.add_attachment(b"12345", "application", "pdf", filename="見積.pdf")
    api.send("POST", "messages/", mail.as_bytes())
    [summary] = api.get("messages/")["results"]
    message = api.get(f"messages/{summary['id']}/")
    assert summary.items() < message.items()
    assert message["text"].strip() == "資料です。"
    assert message["to"] == [{"name": "見本", "address": "b@example.jp"}]
    assert message["cc"] == [{"name": "", "address": "c@example.jp"}]
    assert message["attachments"] == [{"name": "見積.pdf", "content_type": "application/pdf", "size": 5}]


@pytest.mark.parametrize("name", EXPECTED)
def test_awkward_mail_is_read_rightly(api, name):
    expected = EXPECTED[name]
    posted = api.send("POST", "messages/", (CASES / name).read_bytes())
    assert posted.status_code == 201
    message = api.get(f"messages/{posted.json()['id']}/")
    assert message == posted.json()
    for field in expected.keys() & {"subject", "from_name", "from_address", "date"}:
        assert message[field] == expected[field]
    if "attachments" in expected:
        assert [file["name"] for file in message["attachments"]] == expected["attachments"]
    for text in expected.get("text_contains", []):
        assert text in message["text"]
    for text in expected.get("text_lacks", []):
        assert text not in message["text"]


def test_an_unknown_operator_is_searched_as_text_and_named_in_the_reply(api):
    api.send("POST", "messages/", make_mail("Label: work"))
    listed = api.client.get("/api/v1/messages/?q=label:work").json()
    marked = api.client.post(
        "/api/v1/messages/bulk/",
        {"operation": "mark_read", "filter": {"q": "label:work"}},
        content_type="application/json",
    ).json()
    assert len(listed["results"]) == marked["message_count"] == 1
    assert "“label:”" in listed["search_notice"] == marked["search_notice"]
    assert "search_notice" not in api.client.get("/api/v1/messages/?q=to:owner").json()


def test_the_conversation_filter_follows_replies_that_name_only_their_parent(api, owner, outsider):
    thread = [deliver(owner, make_mail(Message_ID="<0@x>"))]
    thread += [
        deliver(owner, make_mail(Message_ID=f"<{number + 1}@x>", In_Reply_To=f"<{number}@x>"))
        for number in range(14)
    ]
    deliver(owner, make_mail(Message_ID="<other@x>"))
    deliver(outsider, make_mail(In_Reply_To="<0@x>"))
    for one in (thread[0], thread[-1]):
        found = api.get(f"messages/?conversation={one.conversation}")["results"]
        assert {row["id"] for row in found} == {member.pk for member in thread}
