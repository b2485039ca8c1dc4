"""An error in reading one message stops no door. Forwarding and IMAP have their tests in tests/gateways."""

import json
import math
from io import BytesIO

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from config.logs import DiscreetFormatter
from mailfilter import tasks
from mailfilter.gateways.lmtp.storing import Storing
from mailfilter.gateways.spamd.reports import Report
from mailfilter.mail.errors import NotMail
from mailfilter.models import Lesson, LoggedVerdict, Reading
from mailfilter.senders import Assessment, Check, Finding
from mailfilter.senders.facts import GTUBE
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.explaining import decide_again, explain
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import original_bytes, read
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.transfer import uploads
from tests.api.client import ApiClient
from tests.support.counts import assert_counts_equal_lessons
from tests.support.faults import POISON, break_stage, poisoned
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train

GOOD = poisoned(ham_mail())
STAGES = [
    "mail.parse.format_refusal",
    "mail.mime.Splitter.split",
    "mail.parse.unfold",
    "mail.parse.parse_date",
    "mail.addresses._entries",
    "mail.content.decode_text",
    "mail.tokens.message.header_tokens",
    "mail.tokens.message.link_tokens",
    "mail.tokens.message.capitals_tokens",
    "mail.tokens.unmasking.close_up",
    "mail.search_terms.terms_of",
    "senders.facts.reports_in",
    "deciding.mail.tokenise",
]


@pytest.fixture
def broken(owner, monkeypatch):
    train(owner)
    break_stage(monkeypatch)


def checks_of(message):
    return [one.check for one in message.findings]


@pytest.mark.parametrize("stage", STAGES)
def test_whichever_stage_fails_the_message_is_stored_marked_and_held(
    owner, client, monkeypatch, caplog, stage
):
    train(owner)
    break_stage(monkeypatch, f"mailfilter.{stage}")
    message = deliver(owner, GOOD)
    assert (message.place, message.partly_read, checks_of(message)) == ("unsure", True, ["reading_fault"])
    assert original_bytes(message) == GOOD and LoggedVerdict.objects.get().checks == ["reading_fault"]
    [logged] = map(DiscreetFormatter().format, caplog.records)
    assert "ValueError" in logged and POISON not in logged

    explanation = explain(message).explanation
    total = math.fsum([explanation.prior, *(one.contribution for one in explanation.contributions)])
    assert total == pytest.approx(message.log_odds)
    assert decide_again(owner.pk, [message])[message.pk].place == "unsure"
    client.force_login(owner)
    page = client.get(reverse("message", args=[message.pk])).text
    assert "Not fully read" in page and "leaves the decision to you" in page and "budget" in page

    assert deliver(owner, poisoned(make_mail(body=GTUBE, sender="A <a@example.com>"))).place == "spam"
    assert deliver(owner, ham_mail(1)).place == "inbox"


def test_what_could_be_read_is_still_judged(owner, broken):
    assert deliver(owner, poisoned(spam_mail())).place == "spam"
    assert {"meeting", "subject:agenda"} <= set(read(GOOD).tokens)


def test_encoded_html_that_cannot_be_laid_out_still_gives_its_words_and_a_page(owner, client, monkeypatch):
    break_stage(monkeypatch, "mailfilter.mail.content.lay_out")
    break_stage(monkeypatch, "mailfilter.mail.safe_html._sanitised")
    head = "From: a@example.com\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
    message = deliver(owner, f"{head}<p>{POISON} bud=\nget {GTUBE[:30]}=\n{GTUBE[30:]}".encode())
    assert checks_of(message) == ["gtube", "reading_fault"]
    client.force_login(owner)
    assert "budget" in client.get(reverse("message", args=[message.pk])).text


def test_what_is_not_mail_is_still_refused(broken):
    with pytest.raises(NotMail):
        read(POISON.encode())


@pytest.mark.parametrize("of_words", [-30.0, 0.0, 9.0])
def test_a_correspondents_mail_reaches_neither_the_inbox_nor_spam(of_words):
    assessment = Assessment((Finding(Check.WRITTEN_TO, -12.0), Finding(Check.READING_FAULT, 0.1)))
    assert assessment.verdict(assessment.log_odds(of_words), is_ready=True) == "unsure"


@pytest.mark.parametrize("effect", ["allow", "keep"])
def test_no_rule_lets_it_into_the_inbox(owner, broken, effect):
    add_rule(owner, effect, "domain", "office.example")
    assert deliver(owner, GOOD).place == "unsure"


def test_the_api_lmtp_and_spamd_take_it_and_say_so(owner, broken):
    api = ApiClient(Client(headers={"Authorization": f"Bearer {issue_token(owner, 'test')}"}))
    for route in ("classify/", "messages/"):
        reply = api.send("POST", route, GOOD).json()
        assert (reply["verdict"], [one["name"] for one in reply["checks"]]) == ("unsure", ["reading_fault"])
    assert api.get(f"messages/{reply['id']}/explanation/")["checks"] == reply["checks"]
    stored = Storing("a@example.com", [], poisoned(ham_mail(1))).deliver("owner")
    assert stored == "250 2.0.0 Stored as unsure"
    report = Report.of(classify(owner, GOOD))
    assert report.tests == ("MAILFILTER_UNSURE", "MAILFILTER_READING_FAULT")


def test_the_commands_and_an_upload_go_on_past_it(owner, broken, tmp_path, capsys):
    for name, raw in {"a": ham_mail(1), "b": GOOD, "c": ham_mail(2)}.items():
        (tmp_path / f"{name}.eml").write_bytes(raw)
    (index := tmp_path / "index").write_text("ham a.eml\nham b.eml\nham c.eml\n")
    call_command("classify", "owner", index, "--index")
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["ham", "unsure", "ham"]
    call_command("evaluate", "--json", index)
    figures = json.loads(capsys.readouterr().out)
    assert (figures["messages"], figures["checks"]["reading_fault"]["ham"]) == (3, 1)

    call_command("import_mail", "owner", index, "--index")
    files = [("d.eml", BytesIO(poisoned(ham_mail(3)))), ("e.eml", BytesIO(ham_mail(4)))]
    tasks.run_upload(uploads.upload(owner, files).pk)
    imported = owner.messages.exclude(mail_import=None).order_by("pk")
    assert [one.partly_read for one in imported] == [False, True, False, True, False]

    # The mark outlasts the lesson that the import made.
    correcting.unlabel(owner, imported.filter(partly_read=True, label="ham"), "api")
    learn_all(owner.pk)
    assert explain(imported[1]).verdict == "unsure"


def test_a_fault_that_comes_with_a_new_tokeniser_stops_no_rebuild_and_goes_with_the_next(owner, monkeypatch):
    train(owner)
    message, labelled = deliver(owner, GOOD), deliver(owner, poisoned(ham_mail(1)))
    correcting.label(owner, [labelled.pk], "ham", "api")
    learn_all(owner.pk)
    with monkeypatch.context() as patch:
        break_stage(patch)
        for model in (Reading, Lesson):
            model.objects.update(tokeniser_version=0)
        call_command("rebuild_counts", "owner")
        assert_counts_equal_lessons(owner)
        assert explain(message).verdict == "unsure"
    Reading.objects.update(tokeniser_version=0)
    assert explain(message).verdict == "ham"
