import pytest

from mailfilter.models import Feedback
from mailfilter.triage.accounts.site_rules import add_site_rule
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.folders import create_folder, delete_folder
from mailfilter.triage.mailbox.rejudging import rejudge
from mailfilter.triage.mailbox.rules import add_rule, delete_rule
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train

FAILED = b"Authentication-Results: mx.example.org; dmarc=fail\n"


@pytest.fixture
def folder(owner):
    return create_folder(owner, "News")


def test_a_rule_files_before_any_training_and_teaches_nothing(owner, folder):
    rule = add_rule(owner, "file", "list", "news.example.org", folder)
    message = deliver(owner, make_mail(List_Id="<news.example.org>"))
    assert (message.folder, message.verdict, explain(message).filing_rule) == (folder, "unsure", rule)
    assert (message.label, message.folder_label, Feedback.objects.count()) == ("", "", 0)


@pytest.mark.parametrize("effect", ["file", "keep"])
def test_neither_a_forgery_nor_suspect_mail_is_rescued(owner, folder, effect):
    add_rule(owner, effect, "domain", "example.com", folder if effect == "file" else None)
    disguised = b"From: a@example.com\nContent-Type: application/pdf; name=invoice.pdf.exe\n\nMZ"
    for raw in (FAILED + make_mail(), disguised):
        message = deliver(owner, raw)
        assert (message.place, explain(message).filing_rule) == ("unsure", None)


def test_spam_is_filed_only_if_an_allow_rule_stands_beside_the_filing_rule(owner, folder):
    train(owner)
    add_rule(owner, "file", "address", "win@lottery.example", folder)
    assert deliver(owner, spam_mail(1)).place == "spam"
    add_rule(owner, "allow", "address", "win@lottery.example")
    assert deliver(owner, spam_mail(2)).folder == folder
    add_rule(owner, "block", "address", "win@lottery.example")
    assert deliver(owner, spam_mail(3)).place == "spam"
    add_rule(owner, "keep", "address", "win@lottery.example")
    assert set(owner.rules.values_list("effect", "folder")) == {("block", None), ("keep", None)}


def test_the_most_specific_filing_rule_wins(owner, folder):
    add_rule(owner, "keep", "address", "boss@example.com")
    add_rule(owner, "file", "domain", "example.com", folder)
    places = [deliver(owner, make_mail(sender=f"{name}@example.com")).place for name in ("boss", "other")]
    assert places == ["inbox", "folder"]


def test_unread_mail_follows_the_rule_and_comes_back_when_it_is_deleted(owner, folder):
    train(owner)
    message = deliver(owner, ham_mail())
    rule = add_rule(owner, "file", "domain", "office.example", folder)
    rejudge(owner.pk)
    assert list(folder.messages.all()) == [message]
    delete_rule(rule)
    assert [action.place for action in rejudge(owner.pk)] == ["inbox"]


def test_a_folder_takes_its_rules_with_it(owner, folder):
    add_rule(owner, "file", "domain", "example.com", folder)
    allowing = add_rule(owner, "allow", "domain", "example.com")
    delete_folder(folder)
    assert list(owner.rules.all()) == [allowing]


def test_only_a_user_files_and_only_in_a_folder_of_their_own(owner, outsider, folder):
    for user, effect, target in ((owner, "file", None), (outsider, "file", folder), (owner, "keep", folder)):
        with pytest.raises(Refused, match="folder"):
            add_rule(user, effect, "domain", "example.com", target)
    with pytest.raises(Refused, match="only allow or block"):
        add_site_rule(outsider, "keep", "domain", "example.com")
