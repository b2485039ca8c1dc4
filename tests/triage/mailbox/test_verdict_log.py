import csv
from io import BytesIO
from queue import Queue

from django.utils import timezone

from mailfilter import tasks
from mailfilter.gateways.lmtp.storing import Storing
from mailfilter.gateways.spamd.answering import answer
from mailfilter.gateways.spamd.protocol import Request
from mailfilter.models import Door, LoggedVerdict, Profile, SignIn, StaffAction
from mailfilter.triage.mailbox import verdict_log
from mailfilter.triage.mailbox.receiving import receive
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.mailbox.verdict_log import Envelope
from mailfilter.triage.operations.statistics import Statistics
from mailfilter.triage.operations.tidying import tidy
from mailfilter.triage.transfer import uploads
from tests.support.mail import SPAM_WORDS, ham_mail, make_mail, train

SPAM = make_mail(
    "Secretsubject",
    " ".join(SPAM_WORDS),
    "win@lottery.example",
    Message_ID="<Ab.1@x.example>",
    Return_Path="<Bounce@bulk.example>",
)


def spamd_check(raw):
    return answer(Request("CHECK", (1, 5), {"user": "owner"}, raw))


def found(text):
    return [entry.outcome for entry in verdict_log.search_log(text)]


def test_a_spamd_check_is_logged_without_its_words_and_found_three_ways(client, owner, outsider):
    train(owner)
    add_rule(owner, "block", "domain", "lottery.example")
    spamd_check(SPAM)
    receive(outsider, ham_mail(), Door.LMTP, Envelope("Boss@office.example", "envelope@office.example"))
    assert found("BOUNCE@bulk") == found("owner") == found("<Ab.1@x.example>") == ["answered"]
    assert found("boss@") == found("envelope@") == ["stored"] and found("%") == []
    stored = str(list(LoggedVerdict.objects.values())).lower()
    assert "secretsubject" not in stored and "casino" not in stored
    client.force_login(outsider)
    page = client.get("/dashboard/verdicts/?q=bulk.example").text
    assert "bounce@bulk.example" in page and "lottery.example" in page and "envelope@" not in page
    client.force_login(owner)
    assert client.get("/dashboard/verdicts/").status_code in (302, 403)


def test_a_check_is_counted_and_only_once_if_the_mail_is_then_stored(owner):
    train(owner)
    before = sum(Statistics(7).judged("spam"))
    spamd_check(SPAM)
    assert sum(Statistics(7).judged("spam")) == before + 1
    receive(owner, SPAM, Door.IMAP)
    spamd_check(SPAM)
    assert sum(Statistics(7).judged("spam")) == before + 1 and found("") == ["answered", "stored", "answered"]


def test_teaching_through_spamd_is_no_delivery(owner):
    answer(Request("TELL", (1, 5), {"user": "owner", "set": "local", "message-class": "spam"}, SPAM))
    assert owner.messages.get().label == "spam" and found("") == []


def test_imports_are_not_logged_and_entries_expire(owner):
    tasks.run_upload(uploads.upload(owner, [("a.eml", BytesIO(ham_mail()))]).pk)
    spamd_check(SPAM)
    LoggedVerdict.objects.update(created_at=timezone.now() - verdict_log.KEPT)
    receive(owner, ham_mail(1), Door.API)
    assert owner.messages.count() == 2 and found("") == ["stored", "answered"]
    tidy()
    assert found("") == ["stored"]


def test_a_deleted_user_costs_a_batch_only_their_own_entry(owner, outsider, monkeypatch):
    monkeypatch.setattr(verdict_log, "_waiting", waiting := Queue())
    for user in (outsider, owner, None):
        verdict_log.log_verdict(user, Door.SPAMD, Envelope(), "answered")
    outsider.delete()
    verdict_log._write(list(waiting.queue))
    assert list(LoggedVerdict.objects.order_by("pk").values_list("owner", flat=True)) == [owner.pk, None]


def test_no_error_in_writing_reaches_the_door_or_ends_the_writer(owner, monkeypatch, caplog):
    monkeypatch.setattr(verdict_log, "tally_unstored", lambda entries: 1 / 0)
    assert b"EX_OK" in spamd_check(SPAM) and "not written (ZeroDivisionError)" in caplog.text


def test_mail_is_found_by_its_from_and_its_users_address_with_the_headers_points(owner):
    train(owner)
    owner.addresses.create(address="boss@office.example")
    reply = spamd_check(SPAM)
    assert found("win@lottery") == found("boss@office") == ["answered"]
    assert f"; {LoggedVerdict.objects.get().points:.1f} / 5.0".encode() in reply


def test_mail_over_quota_is_logged_as_refused(owner):
    Profile.objects.update(quota_bytes=1)
    assert Storing("bounce@bulk.example", [], SPAM).deliver("owner").startswith("452")
    assert found("win@lottery") == ["refused"]


def test_a_block_rule_refuses_at_smtp_time_only_for_its_own_user(owner, settings):
    train(owner)
    Profile.objects.update(spam_threshold=-10)  # so that the words alone would give 15 points
    settings.SPAMD_DEFAULT_USER = "owner"
    add_rule(owner, "block", "domain", "lottery.example")
    for user in ("nobody", "owner"):
        answer(Request("CHECK", (1, 5), {"user": user}, b"X-Envelope-From: <a@b.example>\r\n" + SPAM))
    assert found("") == ["refused", "answered"]


def test_staff_export_the_three_logs_with_text_kept_as_text(client, owner, outsider):
    receive(owner, SPAM, Door.LMTP, Envelope("owner", "=1+1@x.example"))
    StaffAction.objects.create(kind="set_quota", staff_name="=1+1@x.example", quotas=[None, 5])
    client.force_login(outsider)
    SignIn.objects.create(user=owner, outcome="signed_in", method="password", user_agent="=1+1@x.example")
    columns = {"verdicts": "sender", "staff-actions": "staff", "sign-ins": "user_agent"}
    for name, column in columns.items():
        text = client.get(f"/dashboard/{name}.csv").content.decode("utf-8-sig")
        assert next(csv.DictReader(text.splitlines()))[column] == "'=1+1@x.example"
    client.force_login(owner)
    assert {client.get(f"/dashboard/{name}.csv").status_code for name in columns} == {403}
