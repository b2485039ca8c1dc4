import pytest

from mailfilter.models import Action, Rule
from mailfilter.triage.mailbox.folders import create_folder
from mailfilter.triage.mailbox.rules import add_rule
from tests.support.mail import deliver, make_mail, train
from tests.support.newsletters import MAILTO, newsletter


def act(client, do, value="colleague@office.example"):
    fields = {"scope": "address", "value": value, "do": do, "next": "/senders/"}
    return client.post("/senders/act/", fields, follow=True)


def test_an_action_says_what_it_did_to_present_and_future_mail(signed_in, owner):
    train(owner)
    assert "comes as before. 6 messages moved to Archive." in act(signed_in, "archive").text
    signed_in.post(f"/actions/{Action.objects.get().pk}/undo/")
    page = act(signed_in, f"file-{create_folder(owner, 'Work').pk}").text
    assert "New mail from colleague@office.example goes to Work. 6 messages moved to Work." in page
    assert "goes to Spam. There was none in the Inbox." in act(signed_in, "block").text
    assert "You blocked colleague@office.example" in signed_in.get("/history/").text
    undone = signed_in.post(f"/actions/{Action.objects.latest('pk').pk}/undo/", follow=True)
    assert "Undone." in undone.text and Rule.objects.get().effect == "file"


def test_a_senders_name_stays_text(signed_in, owner):
    deliver(owner, make_mail(sender='"<img src=x>" <a@example.com>'))
    assert "&lt;img src=x&gt;" in signed_in.get("/senders/").text


@pytest.mark.parametrize("query", ["order=x", "start=-1", "start=²", f"start={'9' * 30}"])
def test_a_bad_query_is_refused(signed_in, query):
    assert signed_in.get(f"/senders/?{query}").status_code == 400


def test_another_users_folder_is_not_found(signed_in, outsider):
    assert act(signed_in, f"file-{create_folder(outsider, 'Theirs').pk}").status_code == 404


def test_unsubscribing_asks_first_and_is_then_shown(signed_in, owner, shop):
    reader = f"/messages/{deliver(owner, newsletter(url=shop.url)).pk}/"
    route = f"{reader}unsubscribe/"
    assert route in signed_in.get(reader).text and route in signed_in.get("/senders/").text
    assert "will ask localhost" in signed_in.get(f"{route}?confirmed=1").text and not shop.requests
    page = signed_in.post(route, {"confirmed": "1", "next": "/senders/"}, follow=True).text
    assert "You unsubscribed on" in page and "Mail has come since." not in page and len(shop.requests) == 1
    deliver(owner, newsletter(1, shop.url))
    assert "Mail has come since." in signed_in.get("/senders/").text


def test_after_a_failure_the_senders_own_ways_are_shown(signed_in, owner, shop):
    message = deliver(owner, newsletter(url=f"{shop.url}/302"))
    page = signed_in.post(f"/messages/{message.pk}/unsubscribe/", {"confirmed": "1"}).text
    assert "sent the request elsewhere" in page
    assert f'href="{shop.url}/302"' in page and f'href="{MAILTO}"' in page


def test_a_blocked_sender_is_not_offered_it(signed_in, owner):
    deliver(owner, newsletter())
    assert "/unsubscribe/" in signed_in.get("/senders/").text
    assert "/unsubscribe/" not in act(signed_in, "block", "news@shop.example").text


def test_no_page_offers_it_for_what_is_now_judged_spam(signed_in, owner, shop):
    reader = f"/messages/{deliver(owner, newsletter(url=shop.url)).pk}/"
    add_rule(owner, "block", "domain", "shop.example")
    assert f"{reader}unsubscribe/" not in signed_in.get(reader).text
    page = signed_in.post(f"{reader}unsubscribe/", {"confirmed": "1"}).text
    assert shop.url not in page and MAILTO not in page and not shop.requests
