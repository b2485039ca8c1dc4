import pytest
from django.urls import reverse

from mailfilter.models import Door, Lesson
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.undoing import undo
from mailfilter.triage.sync import incoming, outgoing, remote_folders
from tests.support.categories import LETTER, MAIL, offer
from tests.support.worker import run_worker

OFFERS = [offer(number) for number in range(12)]
RECEIPT = MAIL[3][1]


@pytest.fixture
def account(connect, mailbox, sync, client, owner):
    for raw in (LETTER, RECEIPT, *OFFERS):
        mailbox.deliver(raw)
    connected = connect(mailbox)
    assert not sync(connected)
    assert mailbox.folders_with(RECEIPT) == ["INBOX"]
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    client.post(reverse("mail-account-categories", args=[connected.pk]), {"categories": "on"})
    assert not sync(connected)
    return connected


def taught():
    return list(Lesson.objects.filter(classifier__kind="category").values_list("label", flat=True))


def test_mail_goes_to_its_categorys_folder_and_follows_a_correction_here(account, mailbox, sync, owner):
    assert [mailbox.folders_with(raw) for raw in (LETTER, RECEIPT, OFFERS[0])] == [
        ["INBOX"],
        ["Updates"],
        ["Newsletters"],
    ]
    mailbox.deliver(offer(20))
    assert not sync(account)
    assert mailbox.folders_with(offer(20)) == ["Newsletters"]
    receipt = owner.messages.get(category="updates", subject__contains="shipped")
    assert (receipt.place, taught(), outgoing.has_pending(account)) == ("inbox", [], False)
    correcting.categorise(owner, [receipt.pk], "people", Door.WEB)
    assert not sync(account)
    assert mailbox.folders_with(RECEIPT) == ["INBOX"]


@pytest.mark.parametrize(("folder", "category"), [("Updates", "updates"), ("INBOX", "people")])
def test_a_move_on_the_server_teaches_and_can_be_undone(account, mailbox, sync, owner, folder, category):
    mailbox.move(OFFERS[0], "Newsletters", folder)
    assert not sync(account)
    run_worker()
    assert not sync(account)
    assert taught() == [category]
    assert mailbox.folders_with(OFFERS[0]) == mailbox.folders_with(OFFERS[1]) == [folder]
    undo(owner.actions.filter(door=Door.IMAP).latest("pk"), Door.WEB)
    run_worker()
    assert not sync(account)
    assert (taught(), mailbox.folders_with(OFFERS[0])) == ([], ["Newsletters"])


def test_many_moves_wait_and_a_servers_rule_teaches_nothing(account, mailbox, sync, owner):
    for raw in OFFERS:
        mailbox.move(raw, "Newsletters", "Updates")
    mailbox.deliver(offer(20), "Updates")
    assert not sync(account)
    [(remote, count)] = incoming.waiting(account)
    incoming.answer(remote, learns=False)
    assert not sync(account)
    assert (count, taught()) == (12, [])
    assert mailbox.folders_with(OFFERS[0]) == mailbox.folders_with(offer(20)) == ["Updates"]
    assert owner.messages.filter(from_address="news@shop.example").count() == 13


def test_turning_it_off_moves_and_teaches_nothing(account, mailbox, sync):
    remote_folders.set_filing_categories(account, False)
    mailbox.deliver(offer(20))
    mailbox.move(OFFERS[0], "Newsletters", "INBOX")
    assert not sync(account)
    assert (mailbox.folders_with(offer(20)), mailbox.folders_with(OFFERS[1])) == (["INBOX"], ["Newsletters"])
    assert taught() == []
