"""What must move no mail on the server and teach nothing."""

import pytest
from imapclient import DELETED, SEEN, IMAPClient

from mailfilter.gateways.imap import syncing
from mailfilter.models import Door, Feedback, MailAccount, Place
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.triage.sync import mail_accounts, outgoing, remote_folders
from tests.support.dovecot import Dovecot
from tests.support.mail import ham_mail, spam_mail


@pytest.fixture
def work(owner, mailbox, account, sync):
    folder = folders.create_folder(owner, "Work")
    mailbox.deliver(ham_mail(), "仕事")
    remote_folders.map_folder(account.remote_folders.get(name="仕事"), folder)
    assert not sync(account)
    return folder


def test_deleting_our_folder_leaves_the_servers_alone(mailbox, account, sync, work):
    folders.delete_folder(work)
    assert not sync(account)
    assert mailbox.folders_with(ham_mail()) == ["仕事"]


def test_pairing_a_folder_anew_moves_its_mail_only_here(owner, mailbox, account, sync, work):
    other = folders.create_folder(owner, "Other")
    remote_folders.map_folder(account.remote_folders.get(name="仕事"), other)
    assert not sync(account)
    assert (mailbox.folders_with(ham_mail()), other.messages.count()) == (["仕事"], 1)


@pytest.mark.parametrize("name", ["Junk", "Deleted Items", "仕事"])
def test_our_folder_never_borrows_one_with_another_use(owner, mailbox, account, sync, work, name):
    correcting.move(owner, [owner.messages.latest("pk").pk], folders.create_folder(owner, name), Door.WEB)
    assert not sync(account) and not outgoing.has_pending(account)
    assert mailbox.folders_with(ham_mail()) == [f"{name} (mailfilter)"]


def test_a_label_leaves_mail_in_the_inbox_and_is_not_moved(owner, mailbox, account, sync):
    mailbox.deliver(ham_mail())
    mailbox.client.copy(mailbox.select(ham_mail(), "INBOX"), "仕事")
    sync(account)
    message = owner.messages.latest("pk")
    assert message.place == Place.INBOX
    correcting.move(owner, [message.pk], Place.TRASH, Door.WEB)
    sync(account)
    assert set(mailbox.folders_with(ham_mail())) == {"Trash", "仕事"}


def test_an_original_marked_as_deleted_is_not_moved_with_its_copy(owner, mailbox, account, sync):
    mailbox.deliver(ham_mail(), "Junk")
    with syncing.session(mail_accounts.login_for(account)) as client:
        puller = syncing.Puller(client, account)
        puller.pull()
        uids = mailbox.select(ham_mail(), "Junk")
        mailbox.client.copy(uids, "INBOX")
        mailbox.client.add_flags(uids, [DELETED])
        puller.pull()
        correcting.move(owner, [owner.messages.latest("pk").pk], Place.TRASH, Door.WEB)
        syncing.Pusher(client, account).push()
    assert len(mailbox.messages("Trash")) == 1


def test_a_move_that_beats_ours_is_no_rescue(mailbox, account, sync, monkeypatch):
    real = IMAPClient.move

    def move(client, uids, target):
        real(mailbox.client, mailbox.select(spam_mail(), "INBOX"), "仕事")
        return real(client, uids, target)

    mailbox.deliver(spam_mail())
    monkeypatch.setattr(IMAPClient, "move", move)
    assert not sync(account)
    assert mailbox.folders_with(spam_mail()) == ["仕事"]
    assert not Feedback.objects.filter(kind="correction", door=Door.IMAP).exists()


def test_mail_read_and_then_moved_is_read_here(owner, mailbox, account, sync):
    mailbox.client.add_flags(mailbox.select(ham_mail(1000), "INBOX"), [SEEN])
    mailbox.move(ham_mail(1000), "INBOX", "仕事")
    sync(account)
    assert owner.messages.get(is_read=True).place == Place.ARCHIVE


def test_a_second_accounts_copy_stays_where_it_is(dovecot, mailbox, account, connect, sync):
    second_mailbox = dovecot.new_mailbox("Junk", "Trash")
    mailbox.move(ham_mail(1001), "INBOX", "Trash")
    sync(account)
    second = connect(second_mailbox)
    sync(second)
    mailbox.move(ham_mail(1000), "INBOX", "Trash")
    mailbox.deliver(ham_mail())
    second_mailbox.deliver(ham_mail(), "Junk")
    assert not any(sync(one) for one in (account, second, account))
    assert len(second_mailbox.messages("INBOX")) == 6
    assert (mailbox.folders_with(ham_mail()), second_mailbox.folders_with(ham_mail())) == (
        ["INBOX"],
        ["Junk"],
    )


def test_a_newest_message_marked_as_deleted_does_not_keep_us_busy(mailbox, account, monkeypatch):
    mailbox.deliver(ham_mail(), flags=[DELETED])
    rounds, idle_check = [], IMAPClient.idle_check

    def note_round(_account):
        rounds.append(1)
        if len(rounds) > 1:
            pytest.fail("It syncs again without waiting.")

    def end_at_first_wait(client, seconds):
        # A revised account ends its session.
        mail_accounts.retry_now(MailAccount.objects.get())
        return idle_check(client, seconds)

    monkeypatch.setattr(syncing, "note_success", note_round)
    monkeypatch.setattr(IMAPClient, "idle_check", end_at_first_wait)
    monkeypatch.setattr(syncing, "note_failure", lambda _, cause: pytest.fail(f"The sync failed: {cause}"))
    syncing.keep_in_step(account)
    assert len(rounds) == 1


@pytest.mark.parametrize("folder", ["Junk", "仕事"])
def test_a_refused_move_is_reported_and_holds_up_no_other(owner, connect, sync, folder):
    with Dovecot(
        "mail_plugins = acl\nplugin {\n acl = vfile\n}\nprotocol imap {\n mail_plugins = acl imap_acl\n}"
    ) as server:
        mailbox = server.new_mailbox("Junk", "Trash", "仕事")
        account = connect(mailbox)
        sync(account)
        mailbox.move(ham_mail(1000), "INBOX", "仕事")
        sync(account)
        mailbox.client.setacl(folder, "owner", "lr")
        correcting.move(owner, owner.messages.filter(place=Place.ARCHIVE), Place.SPAM, Door.WEB)
        correcting.move(owner, owner.messages.filter(place=Place.INBOX), Place.TRASH, Door.WEB)
        assert (sync(account), account.refused_folders) == ("", [folder])
        assert (len(mailbox.messages("Trash")), mailbox.folders_with(ham_mail(1000))) == (5, ["仕事"])
        assert [copy.moving_to for copy in outgoing.pending_moves(account)] == [None]
