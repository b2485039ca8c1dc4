"""Tidying up in a mail program, and the server's own rules, teach nothing."""

import os
import random
from datetime import UTC, datetime

import pytest
from django.urls import reverse
from imapclient import DELETED

from mailfilter.gateways.imap.pulling import Puller
from mailfilter.imap.connection import session
from mailfilter.models import Door, Feedback, Place
from mailfilter.triage.mailbox import folders, undoing
from mailfilter.triage.sync import incoming, mail_accounts, outgoing, remote_folders
from tests.support.dovecot import Dovecot
from tests.support.mail import ham_mail, spam_mail

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
SEEDS = int(os.environ.get("HOUSEKEEPING_SEEDS", 2))


@pytest.fixture(scope="module")
def remaking():
    """It makes a new Junk as soon as the old one is gone."""
    junk = "mailbox Junk {\n special_use = \\Junk\n auto = subscribe\n}"
    with Dovecot(f"namespace inbox {{\n inbox = yes\n {junk}\n}}") as server:
        yield server


def labels(owner):
    return set(owner.messages.exclude(label="", folder_label="").values_list("pk", "label", "folder_label"))


def uids_in(mailbox, folder):
    mailbox.client.select_folder(folder)
    return mailbox.client.search("UNDELETED")


def rename(mailbox, old, new, *, renumbers=False):
    mailbox.client.select_folder("INBOX")
    if renumbers:
        mailbox.client.create_folder(new)
        mailbox.client.copy(uids_in(mailbox, old), new)
        mailbox.client.select_folder("INBOX")
        mailbox.client.delete_folder(old)
    else:
        mailbox.client.rename_folder(old, new)


def test_a_junk_that_is_made_again_keeps_its_role_and_the_old_one_teaches_nothing(
    owner, remaking, connect, sync
):
    mailbox = remaking.new_mailbox("Trash")
    account = connect(mailbox)
    sync(account)
    before = labels(owner)
    rename(mailbox, "Junk", "Last year")
    mailbox.deliver(spam_mail())
    assert not sync(account)
    assert mailbox.folders_with(spam_mail()) == ["Junk"]
    mailbox.move(spam_mail(), "Junk", "Last year")
    assert not sync(account) and labels(owner) == before


@pytest.mark.parametrize("renumbers", [False, True])
def test_roles_follow_their_folders(owner, dovecot, connect, sync, renumbers):
    mailbox = dovecot.new_mailbox("Junk", "Trash", "Sent")
    account = connect(mailbox)
    sync(account)
    rename(mailbox, "Junk", "Unwanted", renumbers=renumbers)
    rename(mailbox, "Trash", "Gone")
    rename(mailbox, "Sent", "Mine")
    mailbox.move(ham_mail(1000), "INBOX", "Unwanted")
    mailbox.deliver(spam_mail())
    assert not sync(account)
    assert remote_folders.current_roles(account) == {
        "junk": "Unwanted",
        "trash": "Gone",
        "sent": "Mine",
        "archive": "",
    }
    assert mailbox.folders_with(spam_mail()) == ["Unwanted"] and not mailbox.client.folder_exists("Junk")
    assert list(Feedback.objects.filter(kind="correction").values_list("label", flat=True)) == ["spam"]


def test_a_junk_with_a_new_name_and_numbering_does_not_teach_its_old_mail(owner, mailbox, account, sync):
    mailbox.client.delete_folder("Junk")
    mailbox.client.create_folder("Spam")
    mailbox.deliver(ham_mail(), "Spam", at=LONG_AGO)
    assert not sync(account)
    assert (remote_folders.current_roles(account)["junk"], Feedback.objects.count()) == ("Spam", 12)


def test_a_move_that_ends_while_we_look_is_no_copy(owner, mailbox, account, monkeypatch):
    take_arrivals = Puller._take_arrivals

    def finish_move_first(puller, remote):
        mailbox.client.add_flags(mailbox.select(spam_mail(1000), "Junk"), [DELETED])
        take_arrivals(puller, remote)

    mailbox.client.copy(mailbox.select(spam_mail(1000), "Junk"), "INBOX")
    monkeypatch.setattr(Puller, "_take_arrivals", finish_move_first)
    with session(mail_accounts.login_for(account)) as client:
        Puller(client, account).pull()
    assert owner.messages.filter(label="ham").count() == 7


@pytest.mark.parametrize("learns", [True, False])
def test_many_label_changes_wait_and_are_one_action(
    owner, mailbox, account, sync, client, monkeypatch, learns
):
    monkeypatch.setattr(incoming, "MOST_UNASKED", 5)
    client.force_login(owner)
    before = labels(owner)
    mailbox.client.move(uids_in(mailbox, "Junk"), "仕事")
    assert not sync(account) and not sync(account)
    assert (labels(owner), len(mailbox.messages("仕事"))) == (before, 6)
    assert "Many messages were moved" in client.get("/inbox/").text
    assert "6 messages were moved to “仕事”" in client.get(reverse("mail-account", args=[account.pk])).text

    url = reverse("mail-account-moves", args=[account.remote_folders.get(name="仕事").pk])
    assert (
        "6 messages moved to Archive" in client.post(url, {"learn": "1"} if learns else {}, follow=True).text
    )
    archived = owner.messages.filter(place=Place.ARCHIVE)
    assert list(archived.values_list("label", flat=True)) == ["ham" if learns else "spam"] * 6
    assert not outgoing.has_pending(account) and not incoming.waiting(account)
    undoing.undo(owner.actions.get(), Door.WEB)
    assert not sync(account)
    assert (labels(owner), len(mailbox.messages("Junk"))) == (before, 6)


class Housekeeper:
    """Does things at random that say nothing of what is spam."""

    NAMES = (
        "Junk 2026",
        "Unwanted",
        "Old",
        "Keep",
        "Spam",
        "Deleted Items",
        "Trash.Junk",
        "Trash.Old",
        "Junk.2025",
    )

    def __init__(self, mailbox, account, seed):
        self.mailbox, self.account, self.random = mailbox, account, random.Random(seed)
        self.client, self.done = mailbox.client, []

    def act(self):
        """A few chores between two syncs. Expunging goes alone, as with a copy it would make a move."""
        chores = self.random.choices([self.rename, self.copy, self.delete, self.file], [2, 2, 1, 1], k=3)
        self.roles = remote_folders.current_roles(self.account)
        for chore in self.random.choice([chores[:1], chores, [self.expunge]]):
            listed = self.client.list_folders()
            self.names = sorted(name for flags, _, name in listed if b"\\Noselect" not in flags)
            self.unused = [name for name in self.NAMES if name not in {name for *_, name in listed}]
            self.done.append((chore.__name__, chore()))
        self.done.append("sync")

    def some_mail(self):
        """Half of the time in Junk, where most can go wrong."""
        folder = self.random.choice([self.roles["junk"], ""])
        folder = folder if folder in self.names else self.random.choice(self.names)
        uids = uids_in(self.mailbox, folder)
        return folder, self.random.sample(uids, min(2, len(uids)))

    def rename(self):
        old, uids = self.some_mail()
        names = [name for name in self.unused if not name.startswith(f"{old}.")]
        if old == "INBOX" or not names or any(name.startswith(f"{old}.") for name in self.names):
            return None
        new, renumbers = self.random.choice(names), self.random.random() < 0.3 and bool(uids)
        rename(self.mailbox, old, new, renumbers=renumbers)
        return old, new, renumbers

    def copy(self):
        (folder, uids), target = self.some_mail(), self.random.choice(self.names)
        if uids:
            self.client.copy(uids, target)
        return folder, uids, target

    def delete(self):
        folder, uids = self.some_mail()
        trash = self.roles["trash"]
        bins = [
            name for name in self.names if trash and f"{name}.".startswith(f"{trash}.") and name != folder
        ]
        if uids and bins:
            self.client.move(uids, target := self.random.choice(bins))
            return folder, uids, target
        return None

    def expunge(self):
        folder, uids = self.some_mail()
        self.client.add_flags(uids, [DELETED])
        if self.random.random() < 0.7:
            self.client.expunge()
        return folder, uids

    def file(self):
        paired = self.account.remote_folders.exclude(folder=None).values_list("name", flat=True)
        folder = self.random.choice(
            [*(name for name in paired if name in self.names), self.random.choice(self.names)]
        )
        self.mailbox.deliver(self.random.choice([spam_mail, ham_mail])(len(self.done)), folder)
        return folder


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_housekeeping_changes_a_label(owner, dovecot, remaking, connect, sync, seed):
    server, made = (remaking, []) if seed % 2 else (dovecot, ["Junk"])
    mailbox = server.new_mailbox(*made, "Trash", "Trash.Older", "Work", "Notes")
    account = connect(mailbox)
    remote_folders.map_folder(account.remote_folders.get(name="Work"), folders.create_folder(owner, "Work"))
    sync(account)
    before, housekeeper = labels(owner), Housekeeper(mailbox, account, seed)
    for _ in range(8):
        housekeeper.act()
        assert not sync(account), str(housekeeper.done)
        assert labels(owner) == before and not incoming.waiting(account), str(housekeeper.done)
