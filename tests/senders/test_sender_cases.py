import json
import math

import pytest
from django.core.management import call_command

from mailfilter.gateways.spamd.reports import Report
from mailfilter.models import Door, Lesson, Reading, SenderCount
from mailfilter.senders.facts import GTUBE
from mailfilter.triage.classifier.auditing import discrepancies
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.rebuilding import rebuild
from mailfilter.triage.classifier.resetting import reset_model
from mailfilter.triage.mailbox.correcting import label
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.rejudging import rejudge
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.mailbox.undoing import undo
from tests.support.mail import deliver, make_mail, spam_mail, train
from tests.support.senders import CASES, case

EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


def found(owner, name):
    return [one.check for one in classify(owner, case(name)).findings]


def counts():
    return set(SenderCount.objects.values_list("classifier", "key", "value", "count"))


def test_every_case_gets_its_verdict_by_every_road(taught, capsys):
    assert len(EXPECTED) == 23
    for name, expected in EXPECTED.items():
        raw = (CASES / name).read_bytes()
        judgement, message = classify(taught, raw), deliver(taught, raw)
        explanation = explain(message).explanation
        total = math.fsum([explanation.prior, *(one.contribution for one in explanation.contributions)])
        assert judgement.verdict in expected["verdicts"], name
        assert bool(message.warning) != name.startswith("genuine"), name
        assert [message.log_odds, explanation.log_odds, total] == pytest.approx([judgement.log_odds] * 3)
    capsys.readouterr()
    call_command("classify", "owner", CASES / "forged-bank.eml", "--checks")
    assert capsys.readouterr().out.split("\t")[::3] == ["spam", "forged_sender\n"]


@pytest.mark.parametrize(
    "name", ["forged-bank", "borrowed-name", "borrowed-address", "look-alike-typo", "program-from-colleague"]
)
def test_one_not_spam_overrules_a_check_and_undo_brings_it_back(taught, name):
    before = counts()
    action = label(taught, [deliver(taught, case(name)).pk], "ham", Door.WEB)
    learn_all(taught.pk)
    assert found(taught, name) == []
    undo(action, Door.WEB)
    learn_all(taught.pk)
    assert found(taught, name) and counts() == before


def test_the_filters_own_verdict_makes_nobody_known(taught, outsider):
    before = counts()
    assert deliver(taught, case("genuine-common-name")).place == "inbox"
    assert counts() == before
    assert found(outsider, "borrowed-name") == []


def test_marking_a_correspondent_as_spam_ends_the_credit_but_marking_a_forgery_does_not(taught):
    for name, left in (("forged-correspondent", ["written_to"]), ("genuine-correspondent", [])):
        label(taught, [deliver(taught, case(name)).pk], "spam", Door.WEB)
        learn_all(taught.pk)
        assert found(taught, "genuine-correspondent") == left


def test_lessons_outlive_their_mail_and_sent_mail_outlives_a_reset(taught):
    delete_messages(taught, taught.messages.filter(is_sent=False), forget=False)
    assert found(taught, "borrowed-name") == ["borrowed_name"]
    reset_model(taught)
    assert (found(taught, "borrowed-name"), found(taught, "genuine-reply")) == ([], ["reply"])
    delete_messages(taught, taught.messages.all(), forget=False)
    assert not counts()


def test_a_rebuild_mends_the_counts_and_reads_the_senders_of_old_lessons(taught):
    before, classifier = counts(), classifier_of(taught.pk)
    SenderCount.objects.all().delete()
    assert discrepancies(classifier.pk) == ["the counts of senders"]
    Lesson.objects.update(facts="")
    Reading.objects.update(facts="")
    rebuild(classifier.pk)
    assert counts() == before and not discrepancies(classifier.pk)


def test_unread_mail_is_checked_again_when_more_is_known(owner):
    message = deliver(owner, case("forged-bank"))
    call_command("import_mail", "owner", CASES / "mailbox", "--label-by-folder")
    rejudge(owner.pk)
    message.refresh_from_db()
    assert (message.place, message.warning.check) == ("spam", "forged_sender")


def test_the_setting_names_the_server_to_believe(taught, settings):
    settings.AUTHSERV_IDS = ["Relay.example"]
    assert (found(taught, "forged-bank"), found(taught, "genuine-upstream-failure")) == (
        [],
        ["forged_sender"],
    )


@pytest.mark.parametrize(
    ("scope", "value", "name", "applies"),
    [
        ("address", "member@home7.example", "genuine-list-post", True),
        ("list", "club.lists.example", "genuine-list-post", True),
        ("list", "club.lists.example", "forged-list", False),
        ("domain", "sakuranbo-bank.example", "genuine-upstream-failure", True),
        ("domain", "sakuranbo-bank.example", "forged-pass", False),
    ],
)
def test_an_allow_rule_covers_all_but_forgeries(taught, scope, value, name, applies):
    add_rule(taught, "allow", scope, value)
    assert bool(deliver(taught, case(name)).rule) == applies


def test_a_rule_for_a_list_that_signs_applies_before_anything_is_known(owner):
    add_rule(owner, "allow", "list", "club.lists.example")
    assert [deliver(owner, case(name)).place for name in ("genuine-list-post", "forged-list")] == [
        "inbox",
        "unsure",
    ]


def test_gtube_is_spam_untrained_and_over_an_allow_rule(owner):
    add_rule(owner, "allow", "domain", "example.com")
    raw = make_mail(body=GTUBE)
    assert deliver(owner, raw).place == classify(owner, raw).verdict == "spam"
    assert "MAILFILTER_GTUBE" in Report.of(classify(owner, raw)).tests


def test_spamd_names_the_check_in_ascii(taught):
    report = Report.of(classify(taught, case("borrowed-name")))
    assert report.tests == ("MAILFILTER_UNSURE", "MAILFILTER_BORROWED_NAME")
    assert report.text().isascii() and "always written from sakuranbo-bank.example." in report.text()


def test_the_pages_say_why(taught, client):
    client.force_login(taught)
    message = deliver(taught, case("borrowed-name"))
    sentence = "The name is さくらんぼ銀行, but that sender has always written from sakuranbo-bank.example."
    assert "Borrowed name" in client.get("/unsure/").text
    page = client.get(f"/messages/{message.pk}/", {"without": "明細", "clues": "all"}).text
    assert sentence in page and "No credit for its words" in page
    assert explain(message, ["check:borrowed_name"]).verdict == "ham"


def test_only_the_first_message_of_a_stranger_is_marked(owner, client):
    train(owner)
    raws = [make_mail("One"), make_mail("Two", sender="SENDER@example.com"), spam_mail()]
    assert [deliver(owner, raw).is_first_time_sender for raw in raws] == [True, False, False]
    client.force_login(owner)
    assert sum(client.get(f"/{place}/").text.count("New sender") for place in ("inbox", "unsure")) == 1
