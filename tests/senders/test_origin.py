"""Forwards, bounces, lists and services. The cases are invented and model-labelled."""

import json

import pytest

from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox.correcting import label
from mailfilter.triage.mailbox.rules import add_rule
from tests.support.mail import deliver
from tests.support.senders import CASES

ORIGINS = CASES.parent / "origin_cases"
EXPECTED = json.loads((ORIGINS / "expected.json").read_text(encoding="utf-8"))


def case(name, old="", new=""):
    raw = (ORIGINS / f"{name}.eml").read_bytes()
    assert old.encode() in raw
    return raw.replace(old.encode(), new.encode())


def found(owner, raw):
    return [one.check for one in classify(owner, raw).findings if one.weight > 0]


def test_every_case_gets_its_verdict(taught):
    assert len(EXPECTED) == 31
    verdicts = {name: deliver(taught, (ORIGINS / name).read_bytes()).verdict for name in EXPECTED}
    assert {name: one for name, one in verdicts.items() if one not in EXPECTED[name]["verdicts"]} == {}


def test_other_forms_of_the_cases(taught):
    forms = [
        ("forwarded-arc-a", "arc=pass header.d=mihon.example", "arc=pass", []),
        ("forwarded-arc-a", "arc=pass", "arc=fail", ["forged_sender"]),
        (
            "forwarded-arc-a",
            "dkim=pass header.d=sakuranbo-bank.example; dmarc=pass",
            "dmarc=fail",
            ["forged_sender"],
        ),
        ("real-bounce-a", "message/rfc822", "text/rfc822-headers", []),
        ("real-bounce-a", "message/rfc822", "text/plain", []),
        ("real-bounce-a", "MAILER-DAEMON@mx.", "ichiro@", ["forged_sender"]),
        ("backscatter-e", "zz9@bulk3", "zz9@mihon", ["false_bounce"]),
        ("backscatter-e", "zz9@bulk3", "39@mihon", []),
        ("no-dmarc-verdict-b", "dkim=none", "dkim=pass header.d=other.example", ["unsigned"]),
        ("no-dmarc-verdict-b", "spf=fail", "spf=pass", []),
        ("service-other-address-a", "=pass", "=neutral", ["unsigned"]),
        ("two-addresses-b", " header.from=kakunin-desk.example", "", ["borrowed_address"]),
    ]
    assert [(*form, found(taught, case(*form))) for *form, _ in forms] == forms


@pytest.mark.parametrize("name", ["no-dmarc-verdict-b", "two-addresses-d", "backscatter-e"])
def test_one_not_spam_overrules_the_check(taught, name):
    assert found(taught, case(name))
    label(taught, [deliver(taught, case(name)).pk], "ham", "web")
    learn_all(taught.pk)
    assert not found(taught, case(name))


def test_an_allow_rule_does_not_cover_a_sender_in_doubt(taught):
    add_rule(taught, "allow", "domain", "sakuranbo-bank.example")
    for name in ("no-dmarc-verdict-b", "two-addresses-d"):
        assert classify(taught, case(name)).ruling.passed_over


def test_a_stranger_gains_nothing_by_naming_an_allowed_list(taught, client):
    add_rule(taught, "allow", "list", "dokusho.lists.example")
    assert deliver(taught, case("via-sister-list-a")).rule
    message = deliver(taught, case("guard-via-unsigned"))
    assert (message.rule, message.place) == (None, "unsure")
    client.force_login(taught)
    assert "nothing confirms that this message" in client.get(f"/messages/{message.pk}/").text


def test_where_no_server_checks_mail_a_list_rule_applies_but_not_over_a_block_rule(owner):
    add_rule(owner, "allow", "list", "dokusho.lists.example")
    raw = case("guard-via-unsigned", "Authentication-Results", "X-Other")
    assert classify(owner, raw).verdict == "ham"
    add_rule(owner, "block", "domain", "kakunin-desk.example")
    assert classify(owner, raw).verdict == "spam"
