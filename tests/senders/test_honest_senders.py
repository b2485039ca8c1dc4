import pytest

from mailfilter.mail.parse import parse_message
from mailfilter.senders import SENT, Facts, Known, assess
from tests.support.mail import make_mail

UNSUBSCRIBE = {"List_Unsubscribe": "<https://mailer.example/u>"}


def facts(sender, **headers):
    return Facts.of(parse_message(make_mail(sender=sender, **headers)))


def checks(known, sender, **headers):
    return [one.check.value for one in assess(facts(sender, **headers), known).findings]


@pytest.fixture
def known():
    known = Known()
    known.add(facts("Harbour Outfitters <hello@harbouroutfitters.example>"), "ham")
    return known


@pytest.mark.parametrize(
    ("address", "headers"),
    [
        ("x1@mailer.example", UNSUBSCRIBE),
        ("x1@parcels.example", {"Reply_To": "care@harbouroutfitters.example"}),
        ("x1@shopharbour.example", {}),
        ("x1@harbouroutfitters-news.example", UNSUBSCRIBE),
        ("x1@city.example.gov", {}),
    ],
)
def test_a_company_may_write_from_another_domain(known, address, headers):
    assert checks(known, f"Harbour Outfitters <{address}>", **headers) == []


@pytest.mark.parametrize(("address", "headers"), [("x1@k3x9q.example", {}), ("x1@gmail.com", UNSUBSCRIBE)])
def test_its_name_on_a_strangers_address_is_still_borrowed(known, address, headers):
    assert checks(known, f"Harbour Outfitters <{address}>", **headers) == ["borrowed_name"]


def test_the_name_of_someone_written_to_has_no_such_excuse(known):
    sent = make_mail(sender="me@example.org").replace(b"owner@example.org", b"Ann Lee <ann@office.example>")
    known.add(Facts.of(parse_message(sent), is_sent=True), SENT)
    assert checks(known, "Ann Lee <ann@annlee.example>", **UNSUBSCRIBE) == ["borrowed_name"]


def test_a_score_towards_spam_is_halved_for_a_sender_labelled_both_ways(known):
    again = facts("hello@harbouroutfitters.example")
    assert assess(again, known).log_odds(5) == 5
    known.add(again, "spam")
    assert (assess(again, known).log_odds(5), assess(again, known).log_odds(-5)) == (2.5, -5)


def test_members_of_a_list_may_have_domains_that_look_alike(known):
    on_list = {"List_Id": "<dev.lists.example>"}
    known.add(facts("Ann Lee <ann@kernelfoundation.example>", **on_list), "ham")
    assert checks(known, "Ann Lee <ann@kernel-foundation.example>", **on_list) == []
    assert checks(known, "x@harbourout-fitters.example", **on_list) == ["look_alike_domain"]
