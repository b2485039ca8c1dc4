"""A message or folder that the server will not give. Dovecot is kept from reading its files."""

import socket

import pytest
from django.urls import reverse
from django.utils import timezone
from imapclient import IMAPClient

from mailfilter.models import Place, UnfetchedMessage
from mailfilter.triage.sync import mail_accounts
from tests.support.dovecot import Dovecot
from tests.support.mail import ham_mail


@pytest.fixture(scope="module")
def refusing():
    with Dovecot("imap_fetch_failure = no-after") as server:
        yield server


@pytest.fixture
def page_of(client, owner):
    client.force_login(owner)
    return lambda account: client.get(reverse("mail-account", args=[account.pk])).content.decode()


def files_of(mailbox):
    return mailbox.server.folder / "mail" / mailbox.name


def lock_away(mailbox, raw):
    [path] = [one for one in files_of(mailbox).rglob("*,S=*") if one.read_bytes() == raw]
    path.chmod(0)
    return lambda: [one.chmod(0o600) for one in files_of(mailbox).rglob("*,S=*")]


@pytest.mark.parametrize(("drops", "is_old"), [(False, False), (True, False), (True, True)])
def test_a_message_is_skipped_named_and_tried_later(
    owner, dovecot, refusing, connect, sync, page_of, drops, is_old
):
    mailbox = (dovecot if drops else refusing).new_mailbox("Junk")
    account = connect(mailbox)
    if not is_old:
        sync(account)
    for number in (1, 2, 3):
        mailbox.deliver(ham_mail(number))
    release = lock_away(mailbox, ham_mail(2))
    assert [sync(account) for _ in range(3)] == (["dropped", "dropped", ""] if drops else ["", "", ""])
    assert owner.messages.count() == 14 and "Message 8 in “INBOX”" in page_of(account)

    release()
    UnfetchedMessage.objects.update(retry_at=timezone.now())
    assert not sync(account)
    assert (owner.messages.count(), owner.messages.latest("pk").label) == (15, "ham" if is_old else "")
    assert "Message 8" not in page_of(account)


def test_an_unreadable_folder_is_named_and_mail_moved_there_is_not_trashed(
    owner, mailbox, account, sync, page_of
):
    mailbox.move(ham_mail(1000), "INBOX", "Junk")
    mailbox.deliver(ham_mail())
    junk = files_of(mailbox) / ".Junk"
    junk.chmod(0)
    assert not sync(account)
    assert owner.messages.filter(place=Place.INBOX).count() == 7 and "The folder “Junk”" in page_of(account)
    junk.chmod(0o700)
    assert not sync(account)
    assert owner.messages.filter(place=Place.SPAM).count() == 7 and "The folder “" not in page_of(account)


def test_a_folder_that_drops_the_connection_holds_up_no_first_sync(
    owner, mailbox, connect, sync, page_of, monkeypatch
):
    real = IMAPClient.select_folder

    def select(client, name, **options):
        if name == "Junk":
            client.socket().shutdown(socket.SHUT_RDWR)
        return real(client, name, **options)

    account = connect(mailbox)
    with monkeypatch.context() as patch:
        patch.setattr(IMAPClient, "select_folder", select)
        assert [sync(account) for _ in range(3)] == ["dropped", "dropped", ""]
    assert owner.messages.count() == 6
    assert "The folder “Junk”" in page_of(account) and "learning-progress" not in page_of(account)
    mail_accounts.retry_now(account)
    assert not sync(account)
    assert owner.messages.filter(label="spam").count() == 6
