from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.api.client import blamed, error_of
from tests.support.mail import deliver, train
from tests.support.newsletters import MAILTO, newsletter


def test_senders_are_listed_blocked_and_given_back(api, owner):
    train(owner)
    deliver(owner, newsletter())
    first = api.get("senders/?limit=1")
    [sender] = first["results"]
    assert (sender["name"], sender["messages"], sender["unread"]) == ("Colleague", 6, 0)
    last = api.get(first["next"])
    assert last["next"] is None and last["results"][0]["unsubscribe"]["mailto"] == MAILTO

    asked = {"scope": "address", "value": sender["value"], "operation": "block"}
    outcome = api.send("POST", "senders/", asked).json()
    assert outcome["message_count"] == 6
    assert [rule["effect"] for rule in api.get("senders/")["results"][0]["rules"]] == ["block"]
    api.send("POST", f"actions/{outcome['action']['id']}/undo/")
    assert api.get("senders/")["results"][0] == sender


def test_a_bad_request_names_its_field(api):
    asked = {"scope": "address", "value": "a@example.com", "operation": "file"}
    assert blamed(api.send("POST", "senders/", asked)) == ["folder"]
    assert blamed(api.send("POST", "senders/", asked | {"operation": "block", "value": "a b"})) == ["value"]
    assert blamed(api.send("GET", "senders/?cursor=x")) == ["cursor"]


def test_a_message_is_unsubscribed_from_unless_it_is_spam(api, owner, shop):
    route = f"messages/{deliver(owner, newsletter(url=shop.url)).pk}/"
    assert api.get(route)["unsubscribe"] == {"url": shop.url, "mailto": MAILTO, "one_click": True}
    done = api.send("POST", f"{route}unsubscribe/").json()
    assert api.get("senders/")["results"][0]["unsubscribed_at"] == done["unsubscribed_at"]
    assert api.send("PUT", f"{route}feedback/", {"label": "spam"}).json()["unsubscribe"] is None
    assert error_of(api.send("POST", f"{route}unsubscribe/")) == (409, "refused")
    assert len(shop.requests) == 1


def test_a_longer_list_takes_no_more_queries_and_opens_no_original(api, owner, shop):
    for number in range(4):
        deliver(owner, newsletter(number, shop.url))
    api.get("messages/")
    with CaptureQueriesContext(connection) as short:
        api.get("messages/?limit=1")
    expected = len(short)
    with CaptureQueriesContext(connection) as long:
        assert [one["unsubscribe"]["one_click"] for one in api.get("messages/")["results"]] == [True] * 4
    assert len(long) == expected and "mailfilter_original" not in str(long.captured_queries)
