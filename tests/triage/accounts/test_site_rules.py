import pytest
from django.db import IntegrityError

from mailfilter.deciding import decide
from mailfilter.models import Classifier, Door, Rule, StaffAction
from mailfilter.triage.accounts.site_rules import add_site_rule, delete_site_rule
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.context import load_whole_context
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, undoing
from mailfilter.triage.mailbox.rejudging import rejudge
from mailfilter.triage.mailbox.rules import add_rule, delete_rule
from tests.support.mail import deliver, ham_mail, make_mail, train

ADDRESS = "colleague@office.example"
COLLEAGUE = make_mail(sender=ADDRESS)
FORGED = b"Authentication-Results: mx.example; dmarc=fail\n" + COLLEAGUE


@pytest.fixture
def block(outsider):
    return add_site_rule(outsider, "block", "domain", "@Office.example")


def test_it_decides_for_every_user_and_for_a_recipient_with_no_account(owner, block):
    message = deliver(owner, ham_mail())
    assert (message.place, message.rule, message.arrival_rule["is_site"]) == ("spam", block, True)
    assert classify(owner, ham_mail()).verdict == "spam"
    assert (
        decide(read(COLLEAGUE), load_whole_context(owner.pk)).ruling.rule
        == classify(None, COLLEAGUE).rule
        == block
    )


def test_a_users_broadest_rule_wins_for_that_user_alone(owner, outsider):
    sites = add_site_rule(outsider, "block", "address", ADDRESS)
    own = add_rule(owner, "allow", "domain", "example")
    assert [classify(user, COLLEAGUE).rule for user in (owner, outsider)] == [own, sites]
    assert classify(owner, FORGED).rule == sites


def test_an_allow_rule_does_not_cover_a_forgery(owner, outsider):
    rule = add_site_rule(outsider, "allow", "domain", "office.example")
    ruling = classify(owner, FORGED).ruling
    assert (ruling.rule, ruling.passed_over) == (None, rule)


@pytest.mark.parametrize(("effect", "label"), [("block", "ham"), ("allow", "spam")])
def test_a_later_label_overrules_it_for_one_user_and_address_until_undone(owner, outsider, effect, label):
    rule = add_site_rule(outsider, effect, "domain", "office.example")
    message = deliver(owner, make_mail(sender="Colleague@Office.example"))
    action = correcting.label(owner, [message.pk], label, Door.WEB)
    ruling = explain(deliver(owner, ham_mail())).ruling
    assert (ruling.rule, ruling.overruled) == (None, rule)
    assert decide(read(COLLEAGUE), load_whole_context(owner.pk)).ruling == ruling
    assert classify(outsider, COLLEAGUE).rule == rule
    assert classify(owner, make_mail(sender="other@office.example")).rule == rule
    undoing.undo(action, Door.WEB)
    assert classify(owner, COLLEAGUE).rule == rule


def test_not_spam_does_not_vouch_for_a_forgery(owner, block):
    correcting.label(owner, [deliver(owner, ham_mail()).pk], "ham", Door.WEB)
    assert classify(owner, FORGED).rule == block


def test_only_untouched_mail_follows_it_and_comes_back(owner, outsider):
    train(owner)
    unread, labelled = deliver(owner, ham_mail(1)), deliver(owner, ham_mail(2))
    correcting.label(owner, [labelled.pk], "ham", Door.WEB)
    rejudge(owner.pk)
    rule = add_site_rule(outsider, "block", "domain", "office.example")
    assert not Classifier.objects.filter(owner=outsider, needs_rejudging=True).exists()
    rejudge(owner.pk)
    assert list(owner.messages.filter(place="spam", rule=rule)) == [unread]
    delete_site_rule(outsider, rule)
    assert [action.place for action in rejudge(owner.pk)] == ["inbox"]


def test_it_is_replaced_and_each_change_is_logged(outsider, block):
    rule = add_site_rule(outsider, "allow", "domain", "office.example")
    assert (Rule.objects.get().effect, rule.created_at > block.created_at) == ("allow", True)
    delete_site_rule(outsider, rule)
    assert list(StaffAction.objects.order_by("pk").values_list("kind", "rule_value")) == [
        (kind, "office.example") for kind in ("block_sender", "allow_sender", "delete_rule")
    ]


def test_the_database_holds_one_for_a_sender(block):
    with pytest.raises(IntegrityError):
        Rule.objects.create(effect="allow", scope=block.scope, value=block.value)


def test_only_staff_change_it_and_they_change_no_users_rule(owner, outsider, block):
    own = add_rule(owner, "allow", "domain", "office.example")
    for attempt in (
        lambda: add_site_rule(owner, "allow", "domain", "office.example"),
        lambda: delete_site_rule(owner, block),
        lambda: delete_rule(block),
        lambda: delete_site_rule(outsider, own),
    ):
        with pytest.raises(Refused):
            attempt()
    assert (Rule.objects.count(), StaffAction.objects.count()) == (2, 1)
