import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from mailfilter.imap.errors import ImapFailure
from mailfilter.models import MailAccount, RemoteCopy
from mailfilter.triage.core import rate_limits
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.sync import first_sync, mail_accounts, outgoing
from tests.support.dovecot import PASSWORD
from tests.support.mail import ham_mail, spam_mail


def test_details_are_edited_and_the_mail_keeps_its_standing(account, dovecot, sync, client, owner):
    client.force_login(owner)
    url = f"/settings/accounts/{account.pk}/server/"
    before = set(owner.messages.values_list("pk", "label", "place"))
    details = {"host": "localhost", "port": dovecot.starttls_port, "encryption": "starttls"}
    details["username"] = account.username.upper()
    assert "never sent to another server" in client.post(url, details | {"host": "127.0.0.1"}).text
    assert "refused the user name" in client.post(url, details | {"username": "nobody"}).text
    assert MailAccount.objects.get().port == dovecot.port
    assert client.post(url, details).status_code == 302
    assert not sync(account)
    assert (account.port, account.username) == (dovecot.starttls_port, details["username"])
    assert set(owner.messages.values_list("pk", "label", "place")) == before
    assert RemoteCopy.objects.exclude(uid=None).count() == len(before)


@pytest.mark.parametrize("has_synced", [True, False])
def test_another_mailbox_is_read_whole(owner, dovecot, mailbox, connect, sync, monkeypatch, has_synced):
    account, other = connect(mailbox), dovecot.new_mailbox("Spam")
    with monkeypatch.context() as patch:
        if not has_synced:
            patch.setattr(first_sync, "learn_from", lambda *_: 1 / 0)
        assert bool(sync(account)) != has_synced
    for raw, folder in ((ham_mail(1), "INBOX"), (ham_mail(1000), "INBOX"), (spam_mail(1), "Spam")):
        other.deliver(raw, folder, at=datetime(2020, 1, 1, tzinfo=UTC))
    wanted = MailAccount(owner=owner, host=account.host, port=account.port, username=other.name)
    mail_accounts.change_server(account, wanted)
    assert not sync(account) and not outgoing.has_pending(account)
    held = RemoteCopy.objects.exclude(uid=None).values_list("remote_folder__name", "message__label")
    assert sorted(held) == [("INBOX", "ham"), ("INBOX", "ham"), ("Spam", "spam")]


def test_a_mailbox_is_connected_once_whatever_the_case(connect, dovecot, mailbox, owner):
    account, other = connect(mailbox), connect(dovecot.new_mailbox("Junk"))
    twin = MailAccount(owner=owner, host="localhost", port=account.port, username=mailbox.name.upper())
    with pytest.raises(Refused, match="connected already"):
        mail_accounts.add_account(twin, PASSWORD)
    with pytest.raises(Refused, match="connected already"):
        mail_accounts.change_server(other, twin)


def test_tries_to_connect_are_limited_for_each_user(connect, mailbox, outsider, monkeypatch):
    monkeypatch.setattr(rate_limits, "MAX_CONNECTION_TRIES", 2)
    account = connect(mailbox)
    with pytest.raises(ImapFailure):
        mail_accounts.check_connection(account, "wrong")
    with pytest.raises(Refused, match="too many tries"):
        mail_accounts.check_connection(account)
    rate_limits.count_connection_try(outsider.pk)
    monkeypatch.setattr(rate_limits, "time", SimpleNamespace(time=lambda: time.time() + 600))
    assert mail_accounts.check_connection(account)
