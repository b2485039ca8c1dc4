import socket
from datetime import timedelta

import pytest
from django.utils import timezone
from imapclient import DELETED, IMAPClient

from mailfilter.mail.limits import Limits
from mailfilter.models import Door, Feedback
from mailfilter.triage.sync import outgoing
from tests.support.dovecot import Dovecot
from tests.support.mail import ham_mail, make_mail, spam_mail
from tests.support.services import wait_for


@pytest.fixture(scope="module")
def without_move():
    with Dovecot("imap_capability = IMAP4rev1 UIDPLUS NAMESPACE") as server:
        yield server


def cut_connection(monkeypatch, command, when):
    real = getattr(IMAPClient, command)

    def cut(client, *arguments, **options):
        if when == "after":
            real(client, *arguments, **options)
        client.socket().shutdown(socket.SHUT_RDWR)
        client.noop()

    monkeypatch.setattr(IMAPClient, command, cut)


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("command", ["move", "copy", "add_flags", "uid_expunge"])
def test_a_connection_dropped_in_mid_move_loses_and_doubles_nothing(
    owner, dovecot, without_move, connect, sync, monkeypatch, command, when
):
    mailbox = (dovecot if command == "move" else without_move).new_mailbox("Junk")
    account = connect(mailbox)
    sync(account)
    mailbox.client.add_flags(mailbox.select(ham_mail(1000), "INBOX"), [DELETED])
    mailbox.deliver(spam_mail())
    with monkeypatch.context() as patch:
        cut_connection(patch, command, when)
        assert sync(account) == "dropped"
    assert not sync(account)
    live = {
        name: [body for body, flags in mailbox.messages(name).values() if DELETED not in flags]
        for name in ("INBOX", "Junk")
    }
    assert (live["INBOX"].count(spam_mail()), live["Junk"].count(spam_mail())) == (0, 1)
    assert mailbox.folders_with(ham_mail(1000)) == ["INBOX"]
    assert (
        owner.messages.count() == 13
        and not Feedback.objects.filter(kind="correction", door=Door.IMAP).exists()
    )
    assert not outgoing.has_pending(account)


def test_a_new_uidvalidity_doubles_nothing_and_is_no_correction(owner, dovecot, mailbox, account, sync):
    before = dict(account.remote_folders.values_list("name", "uid_validity"))
    mailbox.deliver(ham_mail())
    mailbox.client.logout()
    for kept_by_dovecot in [*(dovecot.folder / "mail" / mailbox.name).rglob("dovecot*")]:
        if "uidvalidity" not in kept_by_dovecot.name:
            kept_by_dovecot.unlink()
    assert not sync(account)
    assert account.remote_folders.get(name="INBOX").uid_validity != before["INBOX"]
    assert (
        owner.messages.count() == 13
        and not Feedback.objects.filter(kind="correction", door=Door.IMAP).exists()
    )
    assert owner.messages.filter(remote_copies__uid__isnull=False).count() == 13


def test_an_oversized_message_is_left_and_counted_and_the_next_is_taken(
    owner, mailbox, account, sync, settings
):
    settings.MAIL_LIMITS = Limits(message_bytes=5000)
    large = make_mail("Large", "casino bonus\n" * 1000)
    mailbox.deliver(large)
    mailbox.deliver(spam_mail())
    assert not sync(account) and not sync(account)
    assert (account.skipped, mailbox.folders_with(large), mailbox.folders_with(spam_mail())) == (
        1,
        ["INBOX"],
        ["Junk"],
    )


def test_a_revoked_password_is_named_and_tried_less_and_less_often(mailbox, account, sync):
    mailbox.set_password("another")
    assert wait_for(lambda: sync(account)) == "password"
    first_pause = account.retry_at - timezone.now()
    sync(account)
    assert timedelta(minutes=4) < first_pause < account.retry_at - timezone.now() - timedelta(minutes=4)
