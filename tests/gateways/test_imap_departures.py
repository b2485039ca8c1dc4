"""Mail that leaves the server's folders, and mail that is met again."""

import pytest
from imapclient import DELETED, IMAPClient

from mailfilter.gateways.imap.pulling import Puller
from mailfilter.imap.connection import session
from mailfilter.models import Door, Feedback, MailAccount, Place
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.sources import known_digest
from mailfilter.triage.sync import mail_accounts, outgoing
from tests.support.dovecot import PASSWORD, Dovecot
from tests.support.mail import ham_mail, make_mail, spam_mail

HAM = ham_mail(1000)


def here(owner, raw=HAM):
    return owner.messages.get(digest=known_digest(owner.pk, raw))


def expunge(mailbox, raw=HAM, folder="INBOX"):
    mailbox.client.add_flags(mailbox.select(raw, folder), [DELETED])
    mailbox.client.expunge()


def test_reconnecting_learns_nothing_from_the_filters_own_verdicts(owner, mailbox, account, sync):
    moved, expired, held = spam_mail(1), spam_mail(2), spam_mail(3)
    mailbox.deliver(moved)
    mailbox.deliver(expired)
    sync(account)
    delete_messages(owner, owner.messages.filter(pk=here(owner, expired).pk))
    mail_accounts.set_moving(account, False)
    mailbox.deliver(held)
    sync(account)
    mail_accounts.remove_account(account)

    again = MailAccount(owner=owner, host=account.host, port=account.port, username=account.username)
    mail_accounts.add_account(again, PASSWORD)
    assert not sync(again)
    assert {(here(owner, raw).label, here(owner, raw).place) for raw in (moved, expired, held)} == {
        ("", "spam")
    }
    assert Feedback.objects.count() == 12
    assert [copy.message for copy in outgoing.pending_moves(again)] == [here(owner, held)]


def test_expunged_mail_goes_to_trash_teaches_nothing_and_can_return(owner, mailbox, account, sync):
    expunge(mailbox)
    expunge(mailbox, spam_mail(1000), "Junk")
    assert not sync(account)
    assert sorted(owner.messages.filter(place=Place.TRASH).values_list("label", flat=True)) == ["ham", "spam"]
    mailbox.deliver(HAM)
    assert not sync(account)
    assert (here(owner).place, mailbox.folders_with(HAM), Feedback.objects.count()) == (
        "inbox",
        ["INBOX"],
        12,
    )


def test_mail_marked_as_deleted_stays_until_it_is_expunged(owner, mailbox, account):
    with session(mail_accounts.login_for(account)) as client:
        puller = Puller(client, account)
        puller.pull()
        for change, is_there in (("add_flags", False), ("remove_flags", True), ("add_flags", False)):
            getattr(mailbox.client, change)(mailbox.select(HAM, "INBOX"), [DELETED])
            puller.pull()
            assert (here(owner).place, bool(here(owner).remote_copies.get().uid)) == ("inbox", is_there)
        mailbox.client.expunge()
        puller.pull()
    assert here(owner).place == Place.TRASH


def test_a_move_made_while_we_look_never_passes_through_trash(owner, mailbox, account, sync, monkeypatch):
    real, moves = IMAPClient.folder_status, [(HAM, "INBOX", "Junk")]

    def status_then_move(client, name, what):
        status = real(client, name, what)
        if name == "Junk" and moves:
            mailbox.move(*moves.pop())
        return status

    with session(mail_accounts.login_for(account)) as client:
        puller = Puller(client, account)
        puller.pull()
        mailbox.deliver(ham_mail())
        monkeypatch.setattr(IMAPClient, "folder_status", status_then_move)
        puller.pull()
    assert here(owner).place == Place.SPAM and not owner.actions.filter(place=Place.TRASH).exists()


@pytest.mark.parametrize("is_made_again", [False, True])
def test_a_renamed_or_renumbered_folder_trashes_nothing(owner, mailbox, account, sync, is_made_again):
    mailbox.move(HAM, "INBOX", "仕事")
    sync(account)
    mailbox.client.rename_folder("仕事", "Work")
    if is_made_again:
        mailbox.client.create_folder("仕事")
    assert not sync(account)
    assert here(owner).place == Place.ARCHIVE


def test_mail_stays_while_another_account_holds_it(owner, dovecot, mailbox, account, connect, sync):
    other_mailbox = dovecot.new_mailbox("Junk", "Trash")
    other = connect(other_mailbox)
    sync(other)
    expunge(mailbox)
    assert not sync(account) and not sync(other)
    assert (here(owner).place, other_mailbox.folders_with(HAM)) == ("inbox", ["INBOX"])
    expunge(other_mailbox)
    sync(other)
    assert here(owner).place == Place.TRASH


def test_mail_that_the_user_rescued_here_outlasts_the_servers_junk(owner, mailbox, account, sync):
    mail_accounts.set_moving(account, False)
    correcting.move(owner, [here(owner, spam_mail(1000)).pk], Place.INBOX, Door.WEB)
    expunge(mailbox, spam_mail(1000), "Junk")
    sync(account)
    assert here(owner, spam_mail(1000)).place == Place.INBOX


def test_our_own_move_is_known_by_copyuid_and_not_fetched_again(owner, mailbox, account, sync, monkeypatch):
    correcting.move(owner, owner.messages.filter(place=Place.INBOX), Place.TRASH, Door.WEB)
    monkeypatch.setattr(IMAPClient, "fetch", lambda *_: pytest.fail("It was fetched."))
    assert not sync(account)
    copies = account.remote_folders.get(name="Trash").copies
    assert sorted(copies.values_list("uid", flat=True)) == [1, 2, 3, 4, 5, 6]
    assert not account.remote_folders.get(name="INBOX").copies.exists()


def test_gmails_labels_and_all_mail(owner, connect, sync):
    everything = "[Gmail]/All Mail"
    folder = f'mailbox "{everything}" {{\n special_use = \\All\n auto = create\n}}'
    archived, labelled, deleted = (make_mail(name, Message_ID=f"<{name}@example.org>") for name in "abc")
    with Dovecot(f"namespace inbox {{\n inbox = yes\n separator = /\n {folder}\n}}") as server:
        mailbox = server.new_mailbox("Junk", "Trash", "Label")
        account = connect(mailbox)
        mailbox.deliver(HAM, everything)  # it has no Message-ID
        for raw in (archived, labelled, deleted):
            mailbox.deliver(raw)
            mailbox.deliver(raw, everything)
        sync(account)
        mailbox.deliver(labelled, "Label")
        sync(account)
        assert (owner.messages.count(), here(owner, labelled).place) == (15, "inbox")

        expunge(mailbox, deleted, everything)
        for raw in (HAM, archived, labelled, deleted):
            expunge(mailbox, raw)
        assert not sync(account)
        places = [here(owner, raw).place for raw in (HAM, archived, labelled, deleted)]
        assert places == ["archive", "archive", "archive", "trash"]
        assert (len(mailbox.messages(everything)), mailbox.messages("Trash")) == (3, {})

        mailbox.deliver(archived)
        sync(account)
        assert (here(owner, archived).place, Feedback.objects.count()) == ("inbox", 15)
