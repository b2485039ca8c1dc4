import io
import json
from zipfile import ZipFile

import pytest

from mailfilter.models import Door, Message, Unsubscription
from mailfilter.senders import one_click
from mailfilter.triage.accounts.closing import delete_account
from mailfilter.triage.core import jobs, rate_limits
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.correcting import label
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.mailbox.threads import THREADING
from mailfilter.triage.mailbox.unsubscribing import Offer, Offers, unsubscribe, unsubscribed_at
from mailfilter.triage.transfer.takeout import takeout
from tests.support.mail import deliver
from tests.support.newsletters import MAILTO, PASSED, RECEIVER, SIGNED, newsletter

UNCOVERING = "v=1; d=shop.example; s=one; h=From:List-Unsubscribe; b=AbCd/123xyz="
FAILED = f"Authentication-Results: {RECEIVER}; dkim=fail header.d=shop.example\nReceived: by mx\n"


def offer_of(message):
    return Offers(message.owner_id).of(Message.objects.get(pk=message.pk))


@pytest.mark.parametrize(
    "results",
    [
        PASSED,
        f"{RECEIVER}; dkim=pass header.i=@news.shop.example header.s=one header.b=AbCd/123",
        f"{RECEIVER}; dkim=fail header.d=other.example; dkim=pass (2048-bit key) header.d=shop.example",
    ],
)
def test_one_click_reaches_the_sender_and_is_remembered(owner, shop, results):
    message = deliver(owner, newsletter(url=shop.url, results=results))
    assert offer_of(message) == Offer(shop.url, MAILTO, one_click=True)
    assert not shop.requests
    assert unsubscribe(message).accepted_at == unsubscribed_at(deliver(owner, newsletter(1, shop.url)))
    assert len(shop.requests) == 1


@pytest.mark.parametrize(
    "flaw",
    [
        {"results": PASSED.replace("pass", "fail")},
        {"results": PASSED.replace(RECEIVER, "mx.shop.example")},
        {"results": f"{RECEIVER}; dkim=pass header.d=other.example"},
        {"results": f"{RECEIVER}; dkim=pass; spf=pass smtp.mailfrom=shop.example"},
        {"results": PASSED.replace("AbCd", "Else")},
        {"results": PASSED.replace("s=one", "s=two")},
        {"signature": UNCOVERING},
        {"signature": UNCOVERING, "above": f"DKIM-Signature: {SIGNED}\n"},
        {"above": FAILED},
        {"above": "List-Unsubscribe: <https://localhost/added>\n"},
        {"above": "List-Unsubscribe-Post: Something=Else\n"},
        {"url": "http://localhost/plain"},
    ],
)
def test_without_a_believed_signature_over_both_fields_there_is_only_the_link(owner, shop, flaw, monkeypatch):
    monkeypatch.setattr(one_click, "post", lambda url: pytest.fail("It was sent."))
    message = deliver(owner, newsletter(**flaw))
    assert offer_of(message).url and not offer_of(message).one_click
    with pytest.raises(Refused, match="cannot be left with one click"):
        unsubscribe(message)


def test_one_click_is_offered_once_the_receiving_server_is_known(owner, settings):
    message = deliver(owner, newsletter())
    assert not offer_of(message).one_click
    settings.AUTHSERV_IDS = [RECEIVER]
    assert offer_of(message).one_click


@pytest.mark.parametrize(
    "state",
    [
        {"label": "spam", "place": "trash"},
        {"verdict": "spam", "place": "archive"},
        {"checks": [["look_alike_domain", 1.0, "shop.example", "shops.example"]]},
        {"failed_dmarc": True, "label": "ham"},
        {"is_sent": True},
    ],
)
def test_spam_is_offered_nothing_and_sent_nothing(owner, shop, state):
    deliver(owner, newsletter(url=shop.url))
    Message.objects.update(**state)
    assert offer_of(Message.objects.get()) is None
    with pytest.raises(Refused, match="no safe way"):
        unsubscribe(Message.objects.get())
    assert not shop.requests


def test_the_verdict_of_today_counts_until_the_user_overrules_it(owner, shop):
    message = deliver(owner, newsletter(url=shop.url))
    add_rule(owner, "block", "domain", "shop.example")
    with pytest.raises(Refused, match="no safe way"):
        unsubscribe(message)
    label(owner, [message.pk], "ham", Door.WEB)
    unsubscribe(Message.objects.get())
    assert len(shop.requests) == 1


def test_failures_are_not_remembered_but_count_towards_the_limit(owner, shop, monkeypatch):
    monkeypatch.setattr(rate_limits, "MAX_CONNECTION_TRIES", 2)
    message = deliver(owner, newsletter(url=f"{shop.url}/500"))
    for reason in ("did not accept", "did not accept", "too many tries"):
        with pytest.raises(Refused, match=reason):
            unsubscribe(message)
    assert len(shop.requests) == 2 and unsubscribed_at(message) is None


def test_not_even_a_superuser_reaches_a_private_address(outsider, shop, monkeypatch):
    monkeypatch.setattr(one_click, "post", one_click.post.func)
    with pytest.raises(Refused, match="private network"):
        unsubscribe(deliver(outsider, newsletter(url=shop.url)))
    assert not shop.requests


def test_mail_that_was_stored_before_gets_its_offer_in_the_background(owner, shop):
    message = deliver(owner, newsletter(url=shop.url, above="List-Id: <News.shop.example>\n"))
    Message.objects.update(unsubscribe=None, list_key="", needs_threading=True)
    jobs.run(THREADING, owner.pk)
    assert offer_of(message).one_click and Message.objects.get().list_key == "news.shop.example"


def test_it_is_in_the_takeout_and_goes_with_the_account(owner, shop):
    unsubscribe(deliver(owner, newsletter(url=shop.url)))
    account = json.loads(ZipFile(io.BytesIO(b"".join(takeout(owner)))).read("account.json"))
    assert [one["sender_key"] for one in account["unsubscriptions"]] == ["news@shop.example"]
    delete_account(owner)
    assert not Unsubscription.objects.exists()
