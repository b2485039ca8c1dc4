"""Each provider's way of signing in, against a stand-in that speaks only so much."""

import base64
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import timedelta

import pytest
from django.utils import timezone

from mailfilter.imap.connection import Login, session
from mailfilter.imap.errors import ImapFailure
from mailfilter.imap.networks import ANYWHERE
from mailfilter.triage.sync import passwords


@pytest.fixture
def stand_in(dovecot):
    """Answers a command by its name, else with OK. `$` is the tag, and a `+` line waits for the client."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(dovecot.ca_file, dovecot.folder / "key.pem")

    def serve(listener, replies, heard):
        with (
            suppress(OSError),
            context.wrap_socket(listener.accept()[0], server_side=True) as peer,
            peer.makefile("rb") as lines,
        ):
            peer.sendall(b"* OK ready\r\n")
            for line in lines:
                tag, command = line.decode().split()[:2]
                heard.append(command)
                for reply in replies.get(command, ["$ OK done"]):
                    peer.sendall(f"{reply.replace('$', tag)}\r\n".encode())
                    if reply.startswith("+"):
                        heard.append(base64.b64decode(lines.readline()))

    @contextmanager
    def stand_in(offers="", is_token=False, **replies):
        heard = []
        replies["CAPABILITY"] = [f"* CAPABILITY IMAP4rev1 {offers}".strip(), "$ OK done"]
        replies["LOGOUT"] = ["* BYE", "$ OK done"]
        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=serve, args=[listener, replies, heard], daemon=True).start()
            port = listener.getsockname()[1]
            yield (
                Login("localhost", port, False, "ann", "hunter2", ANYWHERE, dovecot.ca_file, is_token),
                heard,
            )

    return stand_in


def failure_of(login):
    with pytest.raises(ImapFailure) as failure, session(login, 10):
        pass
    return failure.value.cause, failure.value.alert


def test_a_refused_tokens_challenge_gets_an_empty_line(stand_in):
    challenge = base64.b64encode(b'{"status":"400","schemes":"Bearer"}').decode()
    replies = ["+ ", f"+ {challenge}", "$ NO [AUTHENTICATIONFAILED] Invalid credentials (Failure)"]
    with stand_in("AUTH=XOAUTH2", is_token=True, AUTHENTICATE=replies) as (login, heard):
        assert failure_of(login) == ("token", "")
    assert heard[-2:] == [b"user=ann\1auth=Bearer hunter2\1\1", b""]


def test_icloud_gets_a_plain_login(stand_in):
    with stand_in("AUTH=PLAIN", AUTHENTICATE=["$ BAD Parse Error"]) as (login, heard), session(login, 10):
        assert "LOGIN" in heard and "AUTHENTICATE" not in heard


@pytest.mark.parametrize("reply", [['* ID ("name" "Coremail Imap")', "$ OK done"], ["$ BAD not now"]])
def test_163_is_told_who_we_are_before_any_folder_is_opened(stand_in, reply):
    with stand_in("ID", ID=reply) as (login, heard), session(login, 10):
        assert heard[-1] == "ID" and "LOGIN" in heard


@pytest.mark.parametrize(
    ("replies", "cause", "alert"),
    [
        (["$ NO [AUTHENTICATIONFAILED] Invalid credentials"], "password", ""),
        (["$ NO LOGIN failed."], "password", ""),
        (["$ NO [ALERT] App password required"], "password", "App password required"),
        (["$ NO [ALERT] Too many simultaneous connections."], "busy", "Too many simultaneous connections."),
        (
            ["$ NO [OVERQUOTA] Account exceeded command or bandwidth limits."],
            "throttled",
            "Account exceeded command or bandwidth limits.",
        ),
        (["$ NO [LIMIT] Slow down"], "busy", "Slow down"),
        (["$ NO [UNAVAILABLE] Password store is down"], "unavailable", "Password store is down"),
        (["* BYE [UNAVAILABLE] Back soon", "$ NO failed"], "unavailable", "Back soon"),
        (["* NO [ALERT] IMAPを有効に\x07", "$ NO failed"], "alert", "IMAPを有効に"),
        ([f"$ NO [ALERT] hunter2 {'x' * 400}"], "alert", f"… {'x' * 298}"),
    ],
)
def test_not_every_no_is_a_wrong_password(stand_in, replies, cause, alert):
    with stand_in(LOGIN=replies) as (login, _):
        assert failure_of(login) == (cause, alert)


@pytest.mark.parametrize(
    ("command", "reply"), [("LOGIN", "$ BAD"), ("STATUS", "$ NO"), ("STATUS", "$ BAD"), ("STATUS", "* BYE")]
)
def test_throttling_is_named_and_waited_out_at_any_command(
    stand_in, dovecot, owner, settings, sync, command, reply
):
    words = "Request is throttled. Suggested Backoff Time: 3600000 milliseconds"
    settings.IMAP_CA_FILE, settings.IMAP_ALLOWED_NETWORKS = dovecot.ca_file, ANYWHERE
    replies = {"LIST": ['* LIST () "/" Junk', "$ OK done"], command: [f"{reply} {words}", "$ NO failed"]}
    replies["EXAMINE"] = ["* 0 EXISTS", "* OK [UIDVALIDITY 1] .", "$ OK done"]
    with stand_in(**replies) as (login, heard):
        password = passwords.encrypt(login.password)
        account = owner.mail_accounts.create(
            host="localhost", port=login.port, username="ann", encrypted_password=password
        )
        assert (sync(account), account.alert, heard.count(command)) == ("throttled", words, 1)
    assert account.retry_at > timezone.now() + timedelta(minutes=59)


def test_a_busy_server_is_soon_tried_again_and_its_words_are_shown_as_text(stand_in, account, sync, client):
    client.force_login(account.owner)
    with stand_in(LOGIN=["$ NO [LIMIT] <b>Full</b>"]) as (login, _):
        account.port = login.port
        account.encrypted_password = passwords.encrypt(login.password)
        account.save()
        assert sync(account) == "busy"
    assert account.retry_at < timezone.now() + timedelta(minutes=1)
    assert "&lt;b&gt;Full&lt;/b&gt;" in client.get(f"/settings/accounts/{account.pk}/").text
