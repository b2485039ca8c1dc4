import socket

import pytest

from mailfilter.imap.errors import ImapFailure
from mailfilter.imap.networks import is_permitted
from mailfilter.models import MailAccount
from mailfilter.triage.sync.mail_accounts import check_connection
from tests.support.dovecot import PASSWORD
from tests.support.services import free_port


def cause(account, password=PASSWORD):
    with pytest.raises(ImapFailure) as failure:
        check_connection(account, password)
    return failure.value.cause


def test_each_failure_names_its_cause(dovecot, mailbox, connect, settings):
    account = connect(mailbox)
    assert cause(account, "wrong") == "password"
    account.host = "127.0.0.1"
    assert cause(account) == "certificate"
    account.host, account.port = "localhost", dovecot.starttls_port
    assert cause(account) == "tls"
    account.uses_starttls = True
    assert check_connection(account)["Junk"] == "junk"
    settings.IMAP_CA_FILE = ""
    assert cause(account) == "certificate"
    account.port = free_port()
    assert cause(account) == "unreachable"
    settings.SECRET_KEY = "another key"
    assert cause(account, "") == "key_changed"


@pytest.fixture
def resolving(monkeypatch):
    """Answers look-ups from a table, and lets no socket be opened."""
    table = {}

    def look_up(host, *arguments, **options):
        if host not in table:
            raise socket.gaierror
        return [(0, 0, 0, "", (address, 0)) for address in table[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(socket, "socket", lambda *arguments, **options: pytest.fail("a socket was opened"))
    return table


def test_these_are_refused_without_a_connection(owner, resolving):
    resolving |= {"localhost": ["127.0.0.1"], "mail.example": ["10.0.0.5"]}
    hosts = ["localhost", "mail.example", "absent.example", "Outlook.office365.com"]
    causes = [cause(MailAccount(owner=owner, host=host)) for host in hosts]
    assert causes == ["private_address", "private_address", "no_such_host", "oauth"]


@pytest.mark.parametrize(
    "address",
    [
        "0.0.0.0",
        "127.1.2.3",
        "192.168.1.1",
        "172.16.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "224.0.0.1",
        "::1",
        "::",
        "fd00::1",
        "fe80::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ],
)
def test_an_address_that_is_not_public_is_not_permitted(address):
    assert not is_permitted(address, [])
