import email
import email.policy
import re
import socket
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.deciding.points import points_for
from mailfilter.gateways.spamd import answering, server
from mailfilter.mail.limits import Limits
from mailfilter.models import Profile
from tests.support.mail import ham_mail, make_mail, spam_mail
from tests.support.services import require


@pytest.fixture
def spamc(mail_server):
    def spamc(*options, mail=b"", user="ann"):
        command = [
            require("spamc"),
            "-x",
            "-d",
            "127.0.0.1",
            "-p",
            str(mail_server.spamd_port),
            "-u",
            user,
            *options,
        ]
        result = subprocess.run(command, input=mail, capture_output=True, check=False)
        return result.returncode, result.stdout

    return spamc


def test_check_gives_points_and_an_exit_status(spamc):
    (is_spam, points), (is_ham, _) = spamc("-c", mail=spam_mail()), spamc("-c", mail=ham_mail())
    assert (is_spam, is_ham) == (1, 0) and re.fullmatch(rb"\d+\.\d/5\.0\n", points)


def test_reports_symbols_and_ping(spamc):
    assert b"mailfilter: ham" in spamc("-R", mail=ham_mail())[1]
    assert spamc("-r", mail=ham_mail()) == (0, b"")
    report = spamc("-r", mail=spam_mail())[1]
    assert report.isascii() and len(re.findall(rb"^\+\d\.\d\d ", report, re.M)) == 5
    assert spamc("-y", mail=spam_mail())[1] == b"MAILFILTER_SPAM"
    assert (spamc("-E", mail=spam_mail())[0], spamc("-K")[0]) == (1, 0)


@pytest.mark.parametrize("options", [[], ["--headers"]])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_processed_mail_gains_our_headers_loses_forged_ones_and_is_otherwise_unchanged(
    spamc, options, line_end
):
    envelope = b"From win@lottery.example Mon Jan  5 10:00:00 2026" + line_end
    original = (spam_mail() + b"X-Spam-Flag: in the body \xff\n").replace(b"\n", line_end)
    forged = b"x-spam-status : No,\n\tscore=-9\nX-Spam-Flag: NO\n".replace(b"\n", line_end)
    processed = spamc(*options, mail=envelope + forged + original)[1]
    assert processed.startswith(envelope) and processed.endswith(original)
    added = processed[len(envelope) : -len(original)]
    fields = email.message_from_bytes(added, policy=email.policy.default)
    assert fields.get_all("X-Spam-Flag") == ["YES"] and b"score=-9" not in added
    assert re.match(r"Yes, score=[\d.]+ required=5.0 tests=MAILFILTER_SPAM", fields["X-Spam-Status"])
    assert fields["X-Spam-Report"].startswith("+") and added.count(b"\n") == added.count(line_end)


def test_the_user_is_chosen_by_name_or_address(spamc):
    statuses = [
        spamc("-E", mail=spam_mail(), user=user)[0] for user in ("Ann+shop@Example.org", "bob", "nobody")
    ]
    assert statuses[:2] == [1, 0] and statuses[2] >= 64


def test_learning_and_forgetting_say_whether_anything_changed(spamc, mail_server):
    mail = make_mail("Amulets", "Zirconium amulets")
    said = [
        spamc("-L", kind, mail=mail, user="bob")[1] for kind in ("spam", "spam", "ham", "forget", "forget")
    ]
    assert [b"successfully" in reply for reply in said] == [True, False, True, True, False]
    mail_server.users["bob"].wait_until_learned()
    assert mail_server.users["bob"].get("messages/?q=amulets")["results"][0]["label"] is None


def test_more_clients_than_the_limit_are_all_answered(spamc):
    with ThreadPoolExecutor(48) as pool:
        assert set(pool.map(lambda number: spamc("-c", mail=spam_mail(number))[0], range(48))) == {1}


def exchange(request, *, then_close=True):
    ours, theirs = socket.socketpair()
    with ours:
        ours.sendall(request)
        if then_close:
            ours.shutdown(socket.SHUT_WR)
        server.handle(theirs)
        return ours.makefile("rb").read()


@pytest.fixture
def in_process(owner, monkeypatch):
    monkeypatch.setattr(server, "close_old_connections", lambda: None)
    monkeypatch.setattr(server, "_LINGER_SECONDS", 0.01)


def test_exim_and_haraka_get_what_they_read(in_process, settings):
    settings.SPAMD_DEFAULT_USER = "owner"
    exim = exchange(
        b"REPORT SPAMC/1.2\r\nUser: nobody\r\nContent-length: %d\r\n\r\n%b" % (len(ham_mail()), ham_mail())
    )
    assert re.match(rb"SPAMD/1.1 0 EX_OK\r\nSpam: False ; [\d.]+ / 5.0\r\n\r\nmailfilter", exim)
    haraka = exchange(b"HEADERS SPAMC/1.4\r\nUser: owner\r\n\r\n" + ham_mail())
    assert b"tests=MAILFILTER_UNSURE" in haraka and haraka.endswith(
        ham_mail().partition(b"\n\n")[0] + b"\n\n"
    )


def test_the_default_user_gets_neither_checked_mail_nor_a_strangers_lesson(in_process, owner, settings):
    settings.SPAMD_DEFAULT_USER = "owner"
    rest = b" SPAMC/1.5\r\nUser: stranger\r\nMessage-class: ham\r\nSet: local\r\n\r\n" + ham_mail()
    assert exchange(b"CHECK" + rest).startswith(b"SPAMD/1.1 0 ")
    assert exchange(b"TELL" + rest).startswith(b"SPAMD/1.0 67 ")
    assert not owner.messages.exists()


def test_teaching_past_the_quota_is_answered_try_later(in_process):
    Profile.objects.update(quota_bytes=1)
    request = b"TELL SPAMC/1.5\r\nUser: owner\r\nMessage-class: ham\r\nSet: local\r\n\r\n" + ham_mail()
    assert exchange(request).startswith(b"SPAMD/1.0 75 The user's storage is full")


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (b"CHECK SPAMC/1.5\r\nUser: nobody\r\n\r\nSubject: x", 67),
        (b"GET / HTTP/1.1\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nContent-length: 99\r\n\r\nshort", 76),
        (b"CHECK SPAMC/1.5\r\nContent-length: 9999\r\n\r\n", 65),
        (b"CHECK SPAMC/1.5\r\nCompress: zlib\r\n\r\n" + zlib.compress(b"x" * 99999), 65),
        (b"CHECK SPAMC/1.5\r\nCompress: zlib\r\n\r\nnot zlib", 65),
        (b"TELL SPAMC/1.5\r\nUser: owner\r\nSet: local\r\n\r\nSubject: x", 76),
    ],
)
def test_a_bad_request_gets_one_line_with_a_code(in_process, settings, sent, code):
    settings.MAIL_LIMITS = Limits(message_bytes=1000)
    assert re.fullmatch(rb"SPAMD/1.0 %d [ -~]+\r\n" % code, exchange(sent))


def test_a_compressed_message_gets_the_same_answer(in_process):
    """Debian builds spamc without zlib, so this sends what `spamc -z` would."""
    head, packed = b"PROCESS SPAMC/1.5\r\nUser: owner\r\n", zlib.compress(ham_mail())
    answer = exchange(head + b"Compress: zlib\r\nContent-length: %d\r\n\r\n%b" % (len(packed), packed))
    assert answer == exchange(head + b"\r\n" + ham_mail()) and answer.endswith(ham_mail())


def test_a_failure_or_a_stalled_client_is_told_to_try_later(in_process, monkeypatch):
    def fail(*arguments):
        raise OperationalError

    monkeypatch.setattr(answering, "check", fail)
    monkeypatch.setattr(server, "REQUEST_SECONDS", 0.2)
    assert exchange(b"CHECK SPAMC/1.5\r\nUser: owner\r\n\r\n" + ham_mail()).startswith(b"SPAMD/1.0 75 ")
    assert exchange(b"CHECK SPAMC/1.5\r\n", then_close=False).startswith(b"SPAMD/1.0 75 ")


def test_a_silent_or_stalled_client_is_dropped_with_nothing_logged(in_process, monkeypatch, caplog):
    monkeypatch.setattr(server, "FIRST_WORD_SECONDS", 0.01)
    assert exchange(b"", then_close=False) == b""
    monkeypatch.setattr(server, "REQUEST_SECONDS", 0.2)
    assert exchange(b"CHECK", then_close=False).startswith(b"SPAMD/1.0 75 ")
    assert not caplog.records


@given(st.sampled_from(["spam", "ham", "unsure"]), st.floats(-0.2, 0.2) | st.floats(-99, 99))
def test_the_printed_points_reach_the_threshold_only_for_spam(verdict, past_threshold):
    assert (float(f"{points_for(verdict, past_threshold):.1f}") >= 5) == (verdict == "spam")


@given(st.floats(9.7, 10.3) | st.floats(0, 9999))
def test_the_printed_points_reach_the_recipes_refusal_only_with_proof(past_threshold):
    assert float(f"{points_for('spam', past_threshold):.1f}") < 15
    assert points_for("spam", past_threshold, is_proven=True) == round(5 + past_threshold, 1)


def test_spam_inside_51_levels_is_still_spam(spamc):
    header, _, body = spam_mail().replace(b"\r\n", b"\n").partition(b"\n\n")
    header = re.sub(rb"(?im)^content-.*\n", b"", header + b"\n")
    opening = b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n"
    mail = header + b"".join(opening % (level, level) for level in range(51)) + b"\n" + body
    assert set(spamc("-y", mail=mail)[1].split(b",")) == {b"MAILFILTER_SPAM", b"MAILFILTER_PAST_LIMITS"}


def test_a_port_takes_no_teaching_until_that_is_allowed(owner):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as client,
    ):
        client.sendall(
            b"TELL SPAMC/1.5\r\nUser: owner\r\nMessage-class: ham\r\nSet: local\r\n\r\n" + ham_mail()
        )
        client.shutdown(socket.SHUT_WR)
        server.handle(listener.accept()[0])
        assert client.recv(1000).startswith(b"SPAMD/1.0 69 ") and not owner.messages.exists()
