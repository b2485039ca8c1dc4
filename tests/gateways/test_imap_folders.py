"""Which folder has which role, the names that we file under, and folders that are renamed."""

import pytest
from django.urls import reverse
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from mailfilter.imap.folders import Role, list_folders
from mailfilter.models import Door, Place
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.triage.sync import outgoing, remote_folders
from tests.support.dovecot import Dovecot
from tests.support.mail import ham_mail, spam_mail

NAMESPACES = """
namespace inbox {
 inbox = yes
 separator = /
 location = maildir:~/Maildir
}
namespace team {
 type = public
 separator = /
 prefix = Team/
 location = maildir:~/team
 mailbox Junk {
  special_use = \\Junk
 }
}
"""


@pytest.fixture(scope="module")
def slashes():
    """It lists with "/" but stores with ".", so it refuses a name that has one."""
    with Dovecot(NAMESPACES) as server:
        yield server


@pytest.fixture
def shown(client, owner):
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    return lambda account: client.get(reverse("mail-account", args=[account.pk])).text


def roles(mailbox):
    return {name: role for name, role in list_folders(mailbox.client).items() if role != Role.OTHER}


def file_one(owner, target):
    message = owner.messages.filter(place=Place.INBOX).earliest("pk")
    correcting.move(owner, [message.pk], target, Door.WEB)


def test_a_role_goes_to_one_whole_name_at_the_top_of_the_users_own(slashes, dovecot):
    nested = ("Orders/Bulk", "Archive/Spam 2019", "Spam 2019", "Team/Junk", "Team/Trash")
    assert roles(slashes.new_mailbox(*nested)) == {"INBOX": "inbox"}
    rivals = dovecot.new_mailbox("Bulk", "Junk", "Dev.bin", "Sent", "Sent Items")
    assert roles(rivals) == {"INBOX": "inbox", "Junk": "junk", "Sent": "sent"}


def test_wrong_roles_of_1_0_0_are_corrected_with_no_new_step(owner, slashes, connect, sync):
    mailbox = slashes.new_mailbox("Junk", "Orders/Bulk", "Team/Junk")
    mailbox.deliver(ham_mail(), "Orders/Bulk")
    account = connect(mailbox)
    account.remote_folders.exclude(name="INBOX").update(role=Role.JUNK, needs_learning=True)
    assert not sync(account)
    assert [remote.name for remote in account.remote_folders.filter(role=Role.JUNK)] == ["Junk"]
    assert not owner.messages.filter(remote_copies__remote_folder__name="Orders/Bulk").exists()
    with pytest.raises(Refused):
        remote_folders.choose_roles(account, {"junk": "Team/Junk"})


def test_nothing_is_learned_until_the_roles_are_seen_and_a_choice_lasts(
    owner, client, mailbox, connect, sync, shown
):
    mailbox.deliver(ham_mail(), "Junk")
    account = connect(mailbox, junk="仕事", awaits_roles=True)
    assert not sync(account) and not owner.messages.exists()
    assert '<option value="Junk" selected>' in shown(account)
    url = reverse("mail-account-roles", args=[account.pk])
    client.post(url, {"junk": "仕事", "trash": "仕事"})
    assert "a different folder for each use" in shown(account)
    client.post(url, {"junk": "仕事", "trash": "Trash"})
    assert not sync(account)
    assert (owner.messages.filter(label="spam").count(), owner.messages.count()) == (6, 12)
    mailbox.deliver(spam_mail())
    assert not sync(account)
    assert mailbox.folders_with(spam_mail()) == ["仕事"]


def test_a_move_from_junk_to_a_second_trash_is_no_rescue(owner, mailbox, account, sync):
    mailbox.client.create_folder("Deleted Items")
    mailbox.move(spam_mail(1000), "Junk", "Deleted Items")
    assert not sync(account)
    assert owner.messages.filter(label="ham").count() == 6


def test_a_name_that_the_server_refuses_gives_way_to_a_safe_one(owner, slashes, connect, sync):
    mailbox = slashes.new_mailbox("Junk")
    account = connect(mailbox)
    sync(account)
    for name in ("v1.2 notes", "Team"):
        file_one(owner, folders.create_folder(owner, name))
    assert not sync(account) and not account.refused_folders
    assert [len(mailbox.messages(name)) for name in ("v1-2 notes", "Team (mailfilter)")] == [1, 1]


def test_an_archive_that_only_holds_folders_is_not_filed_into(owner, connect, sync):
    with Dovecot("mail_location = mbox:~/mail") as server:
        mailbox = server.new_mailbox("Junk", "Archive/2019")
        account = connect(mailbox)
        sync(account)
        for _ in range(2):
            file_one(owner, Place.ARCHIVE)
            assert not sync(account)
        assert len(mailbox.messages("Archive (mailfilter)")) == 2


def test_a_raw_ampersand_stops_nothing(owner, dovecot, mailbox, account, sync):
    mailbox.client.create_folder("RD")
    home = dovecot.folder / "mail" / mailbox.name
    (home / ".RD").rename(home / ".R&D")
    file_one(owner, folders.create_folder(owner, "R&D"))
    mailbox.deliver(spam_mail())
    assert not sync(account)
    assert len(mailbox.messages("Junk")) == 7
    assert len(mailbox.messages("R-D")) == 1 and not outgoing.has_pending(account)


def test_a_folder_that_cannot_be_made_is_named(owner, mailbox, account, sync, shown, monkeypatch):
    def refuse(_client, _name):
        raise IMAPClientError("create failed: [LIMIT] Too many folders")

    file_one(owner, folders.create_folder(owner, "Work"))
    file_one(owner, Place.TRASH)
    with monkeypatch.context() as patch:
        patch.setattr(IMAPClient, "create_folder", refuse)
        assert not sync(account)
    assert "refuses changes to “Work”" in shown(account) and len(mailbox.messages("Trash")) == 1
    assert not sync(account) and not account.refused_folders


@pytest.fixture
def work(owner, account, sync):
    folder = folders.create_folder(owner, "Work")
    file_one(owner, folder)
    assert not sync(account)
    return folder


def test_a_pairing_follows_a_rename(owner, mailbox, account, sync, work):
    mailbox.client.rename_folder("Work", "Projects")
    file_one(owner, work)
    assert not sync(account)
    assert len(mailbox.messages("Projects")) == 2 and not mailbox.client.folder_exists("Work")
    assert work.messages.count() == 2


def test_a_deleted_pair_is_told_and_made_again_only_if_asked(
    owner, client, mailbox, account, sync, work, shown
):
    mailbox.client.rename_folder("Work", "Trash.Work")
    file_one(owner, work)
    assert not sync(account)
    assert len(mailbox.messages("Trash.Work")) == 1 and not mailbox.client.folder_exists("Work")
    assert "“Work” is no longer on the server" in shown(account)
    client.post(reverse("mail-account-forget-pairing", args=[account.pk, work.pk]))
    assert not sync(account)
    assert len(mailbox.messages("Work")) == 1 and "no longer on the server" not in shown(account)
