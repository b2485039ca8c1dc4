"""Which server is believed, with each provider's form of Authentication-Results."""

from itertools import count

import pytest

from mailfilter.models import Door
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.resetting import reset_model
from mailfilter.triage.mailbox.receiving import Arrival, read, receive_all
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.mailbox.unsubscribing import Offers
from mailfilter.triage.mailbox.verdict_log import Envelope, check
from mailfilter.triage.operations.health import site_health
from mailfilter.web.dashboard.problems import problems_of
from tests.support.mail import train
from tests.support.newsletters import newsletter

DKIM, DMARC = "dkim={0} header.d=shop.example", "dmarc={0} header.from=shop.example"
FORMS = {
    "gmail": [f"mx.google.com; {DKIM}; {DMARC}"],
    "icloud": [
        "bimi.icloud.com; bimi=none",
        "arc.icloud.com; arc=none",
        f"dmarc.icloud.com; {DMARC}",
        "dkim-verifier.icloud.com; dkim=pass header.d=mailer.example",
        f"dkim-verifier.icloud.com; {DKIM}",
    ],
    "old microsoft": [f"spf=none (sender IP is 192.0.2.1) smtp.mailfrom=shop.example; {DKIM};{DMARC}"],
    "microsoft": [f"mx.microsoft.com 1; {DKIM}; {DMARC}"],
    "fastmail": ["mx{1}.messagingengine.com; arc=none", f"mx{{1}}.messagingengine.com; {DKIM}; {DMARC}"],
    "opendmarc": [f"mx.own.example; {DMARC}", f"mx.own.example; {DKIM}"],
    "split": [f"dmarc.host.example; {DMARC}", f"dkim.host.example; {DKIM}"],
    "none": [],
}
NUMBERS = count()


def mail(form, outcome="pass", above=""):
    number = next(NUMBERS)
    fields = "".join(f"Authentication-Results: {one.format(outcome, number)}\n" for one in FORMS[form])
    return f"{above}{fields}Received: by mx\n".encode() + newsletter(number).partition(b"\n")[2]


def arrive(owner, raw, account=1, label=""):
    return receive_all(owner, [Arrival(read(raw), label, account_id=account)], Door.IMAP)[0].message


def settle(owner, form, account=1, times=3):
    for _ in range(times):
        arrive(owner, mail(form), account)


@pytest.fixture
def customer(owner):
    """Knows the shop and allows it, but has labelled nothing that has results."""
    train(owner)
    arrive(owner, mail("none"), 9, "ham")
    add_rule(owner, "allow", "domain", "shop.example")
    return owner


@pytest.mark.parametrize("form", list(FORMS)[:-1])
def test_each_accounts_server_is_learned_without_labels(customer, form):
    settle(customer, "gmail", account=2, times=4)
    settle(customer, {"microsoft": "old microsoft"}.get(form, form))
    genuine, forged = arrive(customer, mail(form)), arrive(customer, raw := mail(form, "fail"))
    assert genuine.rule and Offers(customer.pk).of(genuine).one_click
    assert [forged.verdict, explain(forged).verdict, classify(customer, raw).verdict] == ["spam"] * 3


def test_a_reset_keeps_what_is_known_of_the_servers(customer):
    settle(customer, "microsoft")
    reset_model(customer)
    assert Offers(customer.pk).of(arrive(customer, mail("microsoft"))).one_click
    assert arrive(customer, mail("microsoft", "fail")).failed_dmarc


def test_a_failure_that_cannot_be_confirmed_withholds_allow_rules(customer):
    settle(customer, "gmail", account=2)
    forged = mail("opendmarc", "fail").replace(
        b"DKIM-S", b"Authentication-Results: mx.google.com; dmarc=pass\nDKIM-S"
    )
    decision = explain(arrive(customer, forged))
    assert decision.ruling.passed_over and not decision.findings


def test_another_accounts_server_is_not_believed_where_no_server_checks_mail(customer):
    settle(customer, "gmail", account=2)
    settle(customer, "none")
    assert not Offers(customer.pk).of(arrive(customer, mail("gmail"))).one_click


@pytest.mark.parametrize(
    "sender", ["=?utf-8?q?=28?=@evil.example", '"("@evil.example', "=?utf-8?q?=22?=@e.example"]
)
def test_the_envelope_sender_cannot_hide_a_failure(customer, sender):
    settle(customer, "gmail")
    field = f"mx.google.com; spf=pass (domain of {sender}) smtp.mailfrom={sender}; dmarc=fail (p=NONE)"
    assert arrive(customer, mail("none", above=f"Authentication-Results: {field}\n")).verdict == "spam"


def test_the_setting_matches_subdomains_only(customer, settings):
    for name, verdict in (("host.example", "spam"), ("st.example", "ham")):
        settings.AUTHSERV_IDS = [name]
        assert classify(customer, mail("split", "fail")).verdict == verdict


def test_a_door_that_stores_nothing_learns_its_server_and_is_reported_until_then(customer):
    def warnings():
        return [one.what for one in problems_of(site_health()) if "Forged" in one.what]

    for _ in range(5):
        check(customer, mail("none"), Door.SPAMD, Envelope())
    assert warnings() == ["Forged senders cannot be detected in mail that comes by spamd for owner."]
    for _ in range(6):
        check(customer, mail("opendmarc"), Door.SPAMD, Envelope())
    assert check(customer, mail("opendmarc", "fail"), Door.SPAMD, Envelope()).verdict == "spam"
    assert not warnings()
