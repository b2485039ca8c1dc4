import pytest

from mailfilter.triage.accounts.site_rules import add_site_rule
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.rejudging import rejudge
from mailfilter.triage.mailbox.rules import add_rule, delete_rule
from tests.support.counts import stored_counts
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train


@pytest.mark.parametrize(
    ("scope", "typed"),
    [
        ("address", " Ann <Ann@Mail.Example.com> "),
        ("address", "ａｎｎ＠ｍａｉｌ．ｅｘａｍｐｌｅ．ｃｏｍ"),
        ("domain", "@example.com"),
        ("domain", "*.example.com"),
        ("list", "News <news.example.org>"),
    ],
)
def test_a_rule_as_people_type_it_decides_the_verdict(owner, scope, typed):
    rule = add_rule(owner, "block", scope, typed)
    raw = make_mail(sender="ann@mail.example.com", List_Id="The news <News.example.org>")
    message = deliver(owner, raw)
    assert (message.place, explain(message).ruling.rule, classify(owner, raw).verdict) == (
        "spam",
        rule,
        "spam",
    )
    assert deliver(owner, make_mail(sender="ann@notexample.com")).place == "unsure"


def test_a_rule_overrides_the_model_and_teaches_nothing(owner):
    train(owner)
    counts = stored_counts(owner)
    add_rule(owner, "allow", "domain", "lottery.example")
    explained = explain(deliver(owner, spam_mail()))
    assert (explained.verdict, explained.model_verdict) == ("ham", "spam")
    assert stored_counts(owner) == counts


def test_the_most_specific_rule_wins(owner):
    add_rule(owner, "block", "domain", "example.com")
    add_rule(owner, "allow", "address", "friend@example.com")
    assert deliver(owner, make_mail(sender="friend@example.com")).place == "inbox"


@pytest.mark.parametrize(
    ("results", "place"),
    [
        (["mx.example.org; spf=pass; DMARC=fail (p=none) header.from=lottery.example"], "spam"),
        (["mx.example.org; dmarc=fail", "forged.example; dmarc=pass"], "spam"),
        (["mx.example.org; arc=pass (i=1 dmarc=fail); dmarc=pass"], "inbox"),
    ],
)
def test_an_allow_rule_does_not_cover_a_sender_who_failed_dmarc(owner, results, place):
    train(owner)
    add_rule(owner, "allow", "domain", "lottery.example")
    message = deliver(
        owner, "".join(f"Authentication-Results: {one}\n" for one in results).encode() + spam_mail()
    )
    assert (message.place, bool(explain(message).ruling.passed_over)) == (place, place == "spam")


def test_unread_mail_follows_a_rule_and_comes_back_when_it_is_deleted(owner):
    train(owner)
    message = deliver(owner, ham_mail())
    rule = add_rule(owner, "block", "domain", "office.example")
    assert [action.place for action in rejudge(owner.pk)] == ["spam"]
    delete_rule(rule)
    rejudge(owner.pk)
    message.refresh_from_db()
    assert (message.place, message.rule) == ("inbox", None)


def test_a_rule_that_could_never_match_is_refused(owner):
    with pytest.raises(Refused, match="one address"):
        add_rule(owner, "block", "address", "example.com")


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("Bad <Spammer@Gmail.com>", ("address", "spammer@gmail.com")),
        ("x@yahoo.co.jp", ("address", "x@yahoo.co.jp")),
        ("@gmail.com", ("domain", "gmail.com")),
        ("win@lottery.example", ("domain", "lottery.example")),
        ("com", ("domain", "com")),
    ],
)
def test_one_free_mail_address_does_not_stand_for_its_domain(owner, outsider, typed, stored):
    for rule in (
        add_rule(owner, "block", "domain", typed),
        add_site_rule(outsider, "block", "domain", typed),
    ):
        assert (rule.scope, rule.value) == stored
