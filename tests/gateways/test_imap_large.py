"""Mailboxes too large to list, against a stand-in server."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from mailfilter.gateways.imap import pulling
from mailfilter.gateways.imap.pushing import Pusher
from mailfilter.models import Door, MailAccount, Place, RemoteCopy
from mailfilter.triage.mailbox import correcting
from tests.support.crowded_imap import CrowdedServer


@pytest.fixture
def account(owner, monkeypatch):
    monkeypatch.setattr(pulling, "RECENT", 12)
    account = MailAccount.objects.create(owner=owner, host="localhost", username="ann")
    account.remote_folders.create(name="INBOX", role="inbox", needs_learning=True)
    return account


def hold(account, uids):
    """As if we had watched all these arrive."""
    inbox, message = account.remote_folders.get(name="INBOX"), account.owner.messages.first()
    same = {"message": message, "size": 1, "is_seen": False, "agreed_place": "inbox", "agreed_read": False}
    RemoteCopy.objects.bulk_create(
        RemoteCopy(remote_folder=inbox, uid=uid, digest=uid, **same) for uid in uids
    )


def quiet_cost(server, puller, pusher):
    """Commands, bytes, queries, and on SQLite the steps of its engine."""
    puller.pull()
    pusher.has_work()
    server.traffic.clear()
    steps = []
    watch = getattr(connection.connection, "set_progress_handler", lambda *_: None)
    watch(lambda: steps.append(1), 1)
    with CaptureQueriesContext(connection) as queries:
        puller.pull()
        assert not pusher.has_work()
    watch(None, 1)
    return len(server.traffic), sum(len(a + b) for a, b in server.traffic), len(queries), len(steps)


@pytest.mark.parametrize("condstore", [True, False])
def test_a_huge_inbox_syncs_and_a_quiet_round_costs_no_more(owner, account, condstore):
    server = CrowdedServer(150_000, condstore=condstore)
    uids = server.folders["INBOX"]
    with server.client() as client:
        puller, pusher = pulling.Puller(client, account), Pusher(client, account)
        puller.pull()
        server.deliver()
        puller.pull()
        assert owner.messages.count() == 13
        assert max(len(reply) for _, reply in server.traffic) < 10_000

        hold(account, uids[:3000])
        many = quiet_cost(server, puller, pusher)
        RemoteCopy.objects.filter(uid__among=uids[1100:3000]).delete()
        del uids[1100:-13]
        few = quiet_cost(server, pulling.Puller(client, account), pusher)
        assert many == pytest.approx(few, rel=0.05)


@pytest.mark.parametrize("condstore", [True, False])
def test_flags_that_change_no_count_are_noticed(owner, account, condstore):
    server = CrowdedServer(12, condstore=condstore)
    with server.client() as client:
        puller = pulling.Puller(client, account)
        puller.pull()
        server.set_flags(1_000_003, "\\Seen")
        server.traffic.clear()
        puller.pull()
    assert owner.messages.get(is_read=True).remote_copies.get().uid == 1_000_003
    assert any("SEARCH" in command for command, _ in server.traffic) != condstore


def test_labels_take_turns_unless_mail_has_gone_missing(owner, account):
    server = CrowdedServer(3)
    server.folders |= {f"Label{number}": [] for number in range(10)}
    with server.client() as client:
        puller = pulling.Puller(client, account)
        puller.pull()
        server.traffic.clear()
        for _ in range(5):
            puller.pull()
        asked = [command.split()[2] for command, _ in server.traffic if " STATUS " in command]
        assert (len(asked), len(set(asked))) == (5 * 4, 12)

        server.folders["INBOX"].pop()
        server.traffic.clear()
        puller.pull()
        assert len({command.split()[2] for command, _ in server.traffic if " STATUS " in command}) == 12


def test_yahoos_message_limit_is_kept_to_and_hides_nothing(owner, account):
    server = CrowdedServer(30, limit=5)
    with server.client() as client:
        puller = pulling.Puller(client, account)
        puller.pull()
        for _ in range(7):
            server.deliver()
        del server.folders["INBOX"][:20]  # two of ours slip out of the server's view
        server.folders["INBOX"].remove(1_000_025)
        puller.pull()
        assert (owner.messages.count(), owner.messages.filter(place=Place.TRASH).count()) == (19, 1)
        correcting.move(owner, owner.messages.exclude(place=Place.TRASH), Place.SPAM, Door.WEB)
        Pusher(client, account).push()
    assert server.folders["INBOX"] == [] and not server.was_cut_short
