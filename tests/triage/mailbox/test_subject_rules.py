import pytest

from mailfilter.triage.accounts.site_rules import add_site_rule
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import folders
from mailfilter.triage.mailbox.rejudging import rejudge
from mailfilter.triage.mailbox.rules import add_rule
from tests.support.mail import deliver, make_mail


@pytest.mark.parametrize(
    ("words", "subject", "matches"),
    [
        ("Art  SALE", "Sale: ＡＲＴ for you", True),
        ("art sale", "Party sale", False),
        ("請求", "4月のご請求書", True),
        ("pr", "【PR】春の特集", True),
        ("amazon", "Amazonからのお知らせ", True),
        ("[a.*]", "[abc]", False),
    ],
)
def test_a_rule_matches_whole_words_in_the_subject(owner, words, subject, matches):
    earlier = deliver(owner, make_mail(subject, "Earlier."))
    rule = add_rule(owner, "block", "subject", words)
    rejudge(owner.pk)
    earlier.refresh_from_db()
    assert earlier.rule == deliver(owner, make_mail(subject)).rule == (rule if matches else None)


def test_a_senders_rule_comes_first(owner, outsider):
    add_rule(owner, "allow", "subject", "invoice")
    add_rule(owner, "file", "subject", "invoice", folders.create_folder(owner, "Bills"))
    add_rule(owner, "block", "subject", "sale")
    add_rule(owner, "allow", "domain", "friend.example")
    add_site_rule(outsider, "block", "domain", "crook.example")
    sent = [("Invoice", "a@shop.example"), ("Invoice", "a@crook.example"), ("Sale", "a@friend.example")]
    places = [deliver(owner, make_mail(subject, sender=sender)).place for subject, sender in sent]
    assert places == ["folder", "spam", "inbox"]


def test_an_empty_subject_or_one_of_the_sites_is_refused(owner, outsider):
    with pytest.raises(Refused):
        add_rule(owner, "block", "subject", " \u200b")
    with pytest.raises(Refused):
        add_site_rule(outsider, "block", "subject", "sale")
