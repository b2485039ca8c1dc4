import asyncio
import re
import smtplib
import subprocess

from django.db import OperationalError
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.gateways.lmtp import server
from mailfilter.gateways.lmtp.data import pieces_to_send, received_pieces
from tests.support.mail import make_mail, spam_mail
from tests.support.services import require


def swaks(site, recipients, mail, tmp_path):
    (tmp_path / "mail").write_bytes(mail)
    command = [require("swaks"), "--protocol", "LMTP", "--socket", site.lmtp_socket, "--lhlo", "localhost"]
    command += [
        "--from",
        "a@example.com",
        "--to",
        recipients,
        "--data",
        f"@{tmp_path / 'mail'}",
        "--suppress-data",
    ]
    output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    before, _, after = output.partition(" 354 ")
    return [re.findall(r"^<(?:- |\*\*) (\d{3} .*)", part, re.M) for part in (before, after)]


def test_each_recipient_gets_a_reply_and_a_verdict_of_their_own(mail_server, tmp_path):
    ann = mail_server.users["ann"]
    earlier = {message["id"] for message in ann.get("messages/")["results"]}
    before, after = swaks(
        mail_server, "ann@example.org,nobody@example.org,bob@example.org", spam_mail(77), tmp_path
    )
    assert [reply[:3] for reply in before[-3:]] == ["250", "550", "250"]
    assert after[:2] == ["250 2.0.0 Stored as spam", "250 2.0.0 Stored as unsure"]
    arrived = [message for message in ann.get("messages/")["results"] if message["id"] not in earlier]
    assert [message["place"] for message in arrived] == ["spam"]


def test_an_oversized_message_is_refused_once_for_each_recipient(mail_server, tmp_path):
    _, after = swaks(
        mail_server, "ann@example.org,bob@example.org", make_mail(body="a line\n" * 200_000), tmp_path
    )
    assert [reply[:3] for reply in after] == ["552", "552", "221"]


def test_long_lines_and_leading_dots_arrive_as_they_were(mail_server):
    mail = b"Subject: longline\r\n\r\n.dot\r\n" + b"word " * 5000 + b"\r\n"
    with smtplib.LMTP(mail_server.lmtp_socket, local_hostname="localhost") as client:
        client.sendmail("", ["sales@example.org"], mail)
    stored = mail_server.users["ann"].get("messages/?q=longline")["results"][0]
    assert stored["size"] == len(b"Return-Path: <>\r\n" + mail)


def test_a_failure_to_store_is_answered_with_try_later(monkeypatch):
    monkeypatch.setattr(server, "close_old_connections", lambda: None)

    def fail():
        raise OperationalError

    assert server._with_database(fail).startswith("451 ")


def test_commands_may_be_pipelined_and_replies_have_enhanced_codes(mail_server):
    with smtplib.LMTP(mail_server.lmtp_socket, local_hostname="localhost") as client:
        client.ehlo()
        assert client.has_extn("pipelining") and client.has_extn("enhancedstatuscodes")
        client.send("DATA\r\nMAIL FROM:<a\x01@example.com>\r\nMAIL FROM:<a@example.com>\r\n")
        client.send("RCPT TO:<bob@example.org>\r\nRCPT TO:<nobody@example.org>\r\nRSET\r\n")
        replies = [f"{code} {text[:5].decode()}" for code, text in (client.getreply() for _ in range(6))]
    assert replies == ["503 5.0.0", "553 5.1.3", "250 2.1.0", "250 2.1.5", "550 5.1.1", "250 2.0.0"]


@given(
    st.lists(st.lists(st.sampled_from([b"\r", b"\n", b"\r\n", b".", b"a"])).map(b"".join)), st.integers(1, 9)
)
def test_a_message_is_the_same_wherever_the_network_cuts_it(parts, step):
    whole = b"".join(parts)
    lines = whole if not whole or whole.endswith(b"\r\n") else whole + b"\r\n"
    assert b"".join(pieces_to_send(*parts)) == re.sub(rb"(?m)^\.", b"..", lines) + b".\r\n"
    sent = re.sub(rb"(\A|\r\n)\.", rb"\1..", lines) + b".\r\nQUIT"

    async def send(reader):
        for start in range(0, len(sent), step):
            reader.feed_data(sent[start : start + step])
            await asyncio.sleep(0)

    async def receive():
        reader = asyncio.StreamReader()
        sending = asyncio.create_task(send(reader))
        message = b"".join([piece async for piece in received_pieces(reader)])
        await sending
        return message, await reader.read(100)

    assert asyncio.run(receive()) == (lines, b"QUIT")
