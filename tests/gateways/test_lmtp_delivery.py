"""Storing and passing on, in process. tests/deploy runs the same with Postfix and Dovecot."""

import email
import email.policy
import os
import socketserver
import threading
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from django.db import OperationalError
from django.utils import timezone

from mailfilter import tasks
from mailfilter.gateways.lmtp import copies, forwarding
from mailfilter.gateways.lmtp.forwarding import Forwarding
from mailfilter.gateways.lmtp.storing import Storing
from mailfilter.mail.romaji import in_ascii
from mailfilter.models import Direction, Door, Lesson, LoggedVerdict, PendingMove, Profile, Tally
from mailfilter.senders.facts import GTUBE
from mailfilter.triage.classifier import context
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import original_bytes, read
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.folders import create_folder
from mailfilter.triage.mailbox.receiving import Arrival, receive, receive_all
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.mailbox.verdict_log import Envelope, check
from mailfilter.triage.operations.health import site_health
from mailfilter.triage.operations.tidying import tidy
from mailfilter.triage.sync.remote_folders import map_folder
from mailfilter.web.dashboard.problems import problems_of
from tests.support.faults import POISON, break_stage, poisoned
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train

SPAM = spam_mail().replace(b"\n", b"\r\n")
TRACE = b"Return-Path: <a@example.com>\r\nDelivered-To: owner\r\nReceived: from a\r\n\tby b\r\n"


class NextServer(socketserver.StreamRequestHandler):
    def handle(self):
        server = self.server
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            step = line[:4].decode().upper()
            if step == "QUIT":
                return
            server.commands.append(line)
            if step == "DATA" and step not in server.replies:
                self.wfile.write(b"354 go\r\n")
                lines = iter(self.rfile.readline, b".\r\n")
                server.taken.append(b"".join(one.removeprefix(b".") for one in lines))
                step = "."
            if (reply := server.replies.get(step, "250 2.0.0 Saved")) is None:
                return
            self.wfile.write(f"{reply}\r\n".encode())


@pytest.fixture
def next_server(settings, owner):
    with socketserver.TCPServer(("127.0.0.1", 0), NextServer) as server:
        server.taken, server.commands, server.replies = [], [], {}
        settings.LMTP_FORWARD, settings.LMTP_KEEP_COPY = f"127.0.0.1:{server.server_address[1]}", True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def pass_on(raw=SPAM, recipient="owner"):
    return Forwarding("a@example.com", [], raw).deliver(recipient)


def field(raw, name):
    return email.message_from_bytes(raw, policy=email.policy.default)[name]


def logged():
    entries = LoggedVerdict.objects.filter(door=Door.LMTP).order_by("pk")
    return list(entries.values_list("recipient", "sender", "verdict", "outcome"))


def test_only_verdict_fields_change_and_each_recipient_is_logged_once(next_server, owner):
    train(owner)
    raw = SPAM + b".dot \xff\r\n.\r\nX-Spam-Flag: in the body\r\n"
    forged = b"X-Spam-Flag: NO\r\nx-mailfilter-folder: Bank\r\n\tmore\r\n"
    assert pass_on(forged + raw) == pass_on(forged + raw, "guest") == "250 2.0.0 Saved"
    for taken in next_server.taken:
        added = taken.removesuffix(raw)
        assert added.isascii() and b"Bank" not in added and b"=?" not in added
        assert all(line.startswith((b"X-Spam-", b"X-Mailfilter-", b" ")) for line in added.splitlines())
    assert [field(taken, "X-Spam-Flag") for taken in next_server.taken] == ["YES", None]
    assert logged() == [
        ("owner", "a@example.com", "spam", "forwarded"),
        ("guest", "a@example.com", "unsure", "forwarded"),
    ]


@pytest.mark.parametrize(
    ("step", "theirs", "ours"),
    [
        ("RCPT", "550-5.1.1 Who?\r\n550 5.1.1 Nobody", "550-5.1.1 Who?\r\n550 5.1.1 Nobody"),
        ("DATA", "452 4.3.1 No room", "452 4.3.1 No room"),
        (".", "552 5.2.2 Over quota", "552 5.2.2 Over quota"),
        (".", "421 4.3.2 Closing", "451 4.3.2 Closing"),
        (".", None, "451 4.4.1"),
        (".", "nonsense", "451 4.4.1"),
        ("DATA", "250 2.0.0 But nothing was sent", "451 4.4.1"),
        ("LHLO", "500 5.5.1 This is SMTP", "451 4.4.1"),
    ],
)
def test_what_the_next_server_does_not_take_is_not_acknowledged_or_kept(
    next_server, owner, step, theirs, ours
):
    next_server.replies[step] = theirs
    assert pass_on().startswith(ours) and not owner.messages.exists()
    assert [entry[-1] for entry in logged()] == ["deferred" if ours[0] == "4" else "refused"]


def test_with_the_next_server_down_a_recipient_is_deferred(settings, tmp_path):
    settings.LMTP_FORWARD = str(tmp_path / "absent")
    assert Forwarding("", [], b"").check("owner").startswith("451 4.4.1")


def test_the_envelope_is_passed_on_with_the_parameters_that_are_offered(next_server):
    next_server.replies["LHLO"] = "250-next\r\n250 8BITMIME"
    Forwarding("", ["SIZE=9", "BODY=8BITMIME", "SMTPUTF8"], b"").check("太郎@example.org")
    assert b"".join(next_server.commands[1:]).decode() == (
        "MAIL FROM:<> BODY=8BITMIME\r\nRCPT TO:<太郎@example.org>\r\n"
    )


@pytest.mark.parametrize("fault", ["find_recipients", "classify_mail", "too large", "not mail"])
def test_mail_that_cannot_be_judged_is_passed_on_marked(next_server, monkeypatch, settings, fault):
    def fail(*_):
        raise OperationalError

    raw = b"just words\r\n" if fault == "not mail" else SPAM
    if fault == "too large":
        settings.MAIL_LIMITS = replace(settings.MAIL_LIMITS, message_bytes=len(raw) - 1)
    elif raw == SPAM:
        monkeypatch.setattr(forwarding, fault, fail)
    assert pass_on(raw).startswith("250")
    assert next_server.taken[0].endswith(b"X-Mailfilter-Verdict: unjudged\r\n" + raw)
    assert logged() == [("owner", "a@example.com", "", "forwarded")]


@pytest.mark.parametrize("case", ["full", "disabled", "no copies"])
def test_mail_is_passed_on_where_no_copy_is_kept(next_server, owner, settings, case):
    settings.LMTP_KEEP_COPY, owner.is_active = case != "no copies", case != "disabled"
    owner.save()
    Profile.objects.update(quota_bytes=1 if case == "full" else None)
    assert pass_on().startswith("250") and next_server.taken and not owner.messages.exists()


def test_a_folder_is_suggested(next_server, owner):
    train(owner)
    for name, words in (("請求書", "invoice payment due total"), ("Trips", "flight hotel gate seat")):
        filed = [deliver(owner, make_mail(words, f"{words} n{number}x")).pk for number in range(6)]
        correcting.move(owner, filed, create_folder(owner, name), Door.API)
    learn_all(owner.pk)
    pass_on(make_mail("invoice payment due total", "invoice payment due total"))
    assert field(next_server.taken[0], "X-Mailfilter-Folder") == "請求書"
    sent = make_mail(sender="me@example.org", Message_ID="<mine@example.org>")
    receive_all(owner, [Arrival(read(sent), direction=Direction.SENT)], Door.IMPORT)
    pass_on(make_mail("invoice payment due total", "invoice payment due", In_Reply_To="<mine@example.org>"))
    add_rule(owner, "keep", "domain", "example.com")
    pass_on(make_mail("invoice payment due total", "invoice payment total"))
    assert [b"X-Mailfilter-Folder" in taken for taken in next_server.taken] == [True, False, False]


def test_a_rule_names_the_folder_but_not_for_spam(next_server, owner):
    train(owner)
    add_rule(owner, "file", "domain", "example", create_folder(owner, "Work"))
    pass_on(ham_mail())
    pass_on(SPAM)
    assert field(next_server.taken[0], "X-Mailfilter-Folder") == "Work"
    assert b"X-Mailfilter-Folder" not in next_server.taken[1]


def test_a_kept_copy_is_known_again_and_a_borrowed_seal_reaches_nothing(next_server, owner, outsider):
    pass_on(b"X-Spam-Flag: NO\r\n" + SPAM)
    [kept], [taken] = owner.messages.all(), next_server.taken
    for same in (TRACE + taken, (TRACE + taken).replace(b"\r\n", b"\n"), original_bytes(kept)):
        assert receive(owner, same, Door.SPAMD).message == kept
    pass_on(SPAM, "outsider")
    for other in (
        taken + b"And more.\r\n",
        b"Subject: Another\r\n" + taken,
        taken.replace(field(taken, "X-Mailfilter-Seal").encode(), b"0" * 32),
        next_server.taken[1],
        TRACE + SPAM,
    ):
        assert receive(owner, other, Door.SPAMD).is_new


def test_a_first_sync_does_not_learn_what_was_filed_by_our_verdict(
    next_server, owner, settings, mailbox, connect, sync
):
    train(owner)
    settings.LMTP_KEEP_COPY = False
    for raw in (spam_mail(1), ham_mail(2), ham_mail(3)):
        pass_on(raw)
    for taken, folder in zip(next_server.taken, ("Junk", "INBOX", "Junk"), strict=True):
        mailbox.deliver(TRACE + taken, folder)
    assert not sync(connect(mailbox))
    labels = [owner.messages.get(snippet__contains=f"ref{number}x").label for number in (1, 2, 3)]
    assert labels == ["", "", "spam"]


def test_stored_mail_gains_a_return_path_and_stays_the_same_message(owner):
    for _ in range(2):
        assert Storing("a@example.com", [], SPAM).deliver("owner").startswith("250")
    stored = owner.messages.get()
    assert original_bytes(stored) == b"Return-Path: <a@example.com>\r\n" + SPAM
    assert deliver(owner, SPAM) == deliver(owner, original_bytes(stored)) == stored
    assert Storing("", [], b"just words\r\n").deliver("owner").startswith("554")
    assert [(*entry[:2], entry[3]) for entry in logged()] == [
        ("owner", "a@example.com", "stored"),
        ("owner", "a@example.com", "known"),
        ("owner", "", "refused"),
    ]


@pytest.mark.parametrize(
    ("clue", "shown"),
    [
        ("subject:当選", "subject:[tousen]"),
        ("無料 至急", "[muryou] [shikyuu]"),
        ("チェック", "[chekku]"),
        ("キャンペーン", "[kyanpeen]"),
        ("p\u0430ypal\n", "p\\u0430ypal\\n"),
    ],
)
def test_the_report_spells_clues_in_ascii(clue, shown):
    assert in_ascii(clue) == shown


@pytest.mark.parametrize("keeps", [True, False])
def test_mail_without_a_message_id_is_counted_once(next_server, settings, keeps):
    settings.LMTP_KEEP_COPY = keeps
    pass_on(b"From: a@example.com\r\nSubject: Hello\r\n\r\nNo id.\r\n")
    assert sum(Tally.objects.values_list("count", flat=True)) == 1


def test_mail_filed_by_our_own_suggestion_teaches_nothing(
    next_server, owner, mailbox, account, sync, monkeypatch
):
    folder = create_folder(owner, "請求書 と 領収書" * 4)
    choice = SimpleNamespace(folder=folder, is_suggested=True)
    monkeypatch.setattr(
        context, "load_filing", lambda *_: SimpleNamespace(choose=lambda *_: choice, files_when_sure=False)
    )
    for number in (1, 2):
        pass_on(ham_mail(number))
    owner.messages.filter(snippet__contains="ref1x").delete()
    mailbox.deliver(TRACE + next_server.taken[0], "仕事")
    map_folder(account.remote_folders.get(name="仕事"), folder)
    assert not sync(account)
    mailbox.deliver(TRACE + next_server.taken[1], "仕事")
    mailbox.deliver(b"X-Mailfilter-Folder: =?utf-16?b?ANg=?=\n" + ham_mail(3), "仕事")
    assert not sync(account)
    filed = owner.messages.filter(folder=folder).order_by("snippet")
    assert list(filed.values_list("label", "folder_label")) == [("", "")] * 3


@pytest.mark.parametrize(
    ("raw", "verdict"), [(poisoned(ham_mail()), "unsure"), (make_mail(body=f"{POISON} {GTUBE}"), "spam")]
)
def test_mail_that_meets_a_fault_is_judged_passed_on_and_kept(next_server, owner, monkeypatch, raw, verdict):
    train(owner)
    break_stage(monkeypatch)
    assert pass_on(raw.replace(b"\n", b"\r\n")) == "250 2.0.0 Saved"
    [taken] = next_server.taken
    assert field(taken, "X-Mailfilter-Verdict") == owner.messages.get(partly_read=True).verdict == verdict
    assert "MAILFILTER_READING_FAULT" in field(taken, "X-Spam-Status")


def test_a_copy_that_cannot_be_stored_now_is_stored_later_and_counted_once(next_server, owner, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(copies, "receive_all", Mock(side_effect=OperationalError))
        assert pass_on(make_mail(Message_ID="<a@example.com>")).startswith("250")
    assert not owner.messages.exists()
    for _ in range(2):
        copies.store_waiting()
    assert owner.messages.count() == sum(Tally.objects.values_list("count", flat=True)) == 1


def test_a_copy_that_can_never_be_stored_holds_up_no_other_and_goes_after_a_week(
    next_server, owner, settings, tmp_path
):
    settings.DATA_DIR, damaged = tmp_path, tmp_path / "copies/0.copy"
    damaged.parent.mkdir()
    damaged.write_bytes(b"damaged")
    pass_on()
    assert owner.messages.count() == 1 and damaged.exists()
    os.utime(damaged, (0, (timezone.now() - timedelta(days=8)).timestamp()))
    copies.store_waiting()
    assert not damaged.exists()


@pytest.mark.parametrize("keeps", [True, False])
@pytest.mark.parametrize("names_user", [True, False])
def test_mail_that_a_milter_asked_about_is_counted_once(next_server, owner, settings, keeps, names_user):
    settings.LMTP_KEEP_COPY, raw = keeps, make_mail(Message_ID="<a@example.com>")
    check(owner if names_user else None, raw, Door.SPAMD, Envelope())
    pass_on(raw)
    assert sum(Tally.objects.values_list("count", flat=True)) == 1


def test_kept_copies_expire_but_not_their_lessons_or_mail_that_is_only_here(next_server, owner, settings):
    for number in range(3):
        pass_on(ham_mail(number))
    correcting.label(owner, owner.messages.all(), "ham", Door.WEB)
    learn_all(owner.pk)
    receive(owner, TRACE + next_server.taken[1], Door.IMPORT)
    receive(owner, ham_mail(3), Door.API)
    owner.messages.exclude(snippet__contains="ref2x").update(received_at=timezone.now() - timedelta(days=61))
    for days, forward, left in [(0, "1", 4), (60, "", 4), (60, "1", 3)]:
        settings.LMTP_KEEP_DAYS, settings.LMTP_FORWARD = days, forward
        tidy()
        assert owner.messages.count() == left
    assert not owner.messages.filter(snippet__contains="ref0x") and Lesson.objects.count() == 3


def test_mail_that_lmtp_stored_without_passing_it_on_never_expires(next_server, owner, settings):
    pass_on(ham_mail(0))
    pass_on(ham_mail(1))
    for number in (1, 2):
        assert Storing("", [], ham_mail(number)).deliver(owner.username).startswith("250")
    owner.messages.update(received_at=timezone.now() - timedelta(days=61))
    settings.LMTP_KEEP_DAYS = 60
    tidy()
    assert owner.messages.count() == 2 and not owner.messages.filter(snippet__contains="ref0x")


def test_a_release_waits_for_dovecot_and_is_reported_when_late(next_server, owner, settings, tmp_path):
    settings.DOVEADM_SOCKET = str(tmp_path / "absent")
    pass_on()
    correcting.label(owner, owner.messages.all(), "ham", Door.DIGEST)
    with pytest.raises(FileNotFoundError):
        tasks.release(owner.pk)
    assert PendingMove.objects.update(created_at=timezone.now() - timedelta(hours=1)) == 1
    assert any("Dovecot has not moved" in one.what for one in problems_of(site_health()))
