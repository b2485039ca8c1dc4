"""A large change commits a share at a time, and is still one action."""

import fcntl
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import astuple
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.utils import ConnectionHandler

from config.database import database
from mailfilter import tasks
from mailfilter.models import Action, Door, Lease, Lesson, MailAccount, Message, Rule
from mailfilter.triage.classifier import learning, rebuilding
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.resetting import reset_model
from mailfilter.triage.core import queue, turns
from mailfilter.triage.core.batches import by_size
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.folders import create_folder, delete_folder
from mailfilter.triage.mailbox.senders import act_on_sender
from mailfilter.triage.mailbox.standing import Standing
from mailfilter.triage.mailbox.undoing import undo
from mailfilter.triage.sync.outgoing import pending_moves
from tests.support.counts import assert_counts_equal_lessons, stored_counts
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train
from tests.support.services import wait_for

committing = pytest.mark.django_db(transaction=True)


@pytest.fixture
def sent(monkeypatch):
    calls = []
    monkeypatch.setattr(queue, "send", lambda task, *_: calls.append(task) or True)
    return calls


@pytest.fixture
def watched(monkeypatch, sent):
    """Does something in turns of two messages, and returns what `look` saw between them."""
    monkeypatch.setattr(turns, "MESSAGES_A_TURN", 2)
    each_atomic = turns._each_atomic

    def watch(action, look):
        seen = []

        def looking(steps):
            for _ in each_atomic(steps):
                if not connection.in_atomic_block:
                    seen.append(look())
                yield

        with monkeypatch.context() as patch:
            patch.setattr(turns, "_each_atomic", looking)
            action()
        return seen

    return watch


def standings(owner):
    return {message.pk: astuple(Standing.of(message)) for message in owner.messages.all()}


@committing
def test_a_large_label_and_its_one_undo_are_exact_while_the_worker_learns_between_turns(owner, watched):
    train(owner)
    for number in range(5):
        deliver(owner, spam_mail(number))
    tasks.learn(classifier_of(owner.pk).pk)
    before = standings(owner), stored_counts(owner)

    def work():
        if Lease.objects.exclude(holder=None).exists():
            tasks.learn(classifier_of(owner.pk).pk)
        return owner.messages.filter(label="ham").count()

    seen = watched(lambda: correcting.label(owner, owner.messages.all(), "ham", Door.WEB), work)
    assert seen == [7, 8, 9, 10, 11, 12, 14, 16]
    [action] = Action.objects.all()
    assert action.message_count == 11
    assert watched(lambda: undo(action, Door.WEB), work) == [15, 13, 11, 9, 7]
    learn_all(owner.pk)
    assert (standings(owner), stored_counts(owner)) == before
    assert Action.objects.count() == 1 and not action.can_be_undone
    assert_counts_equal_lessons(owner)


@committing
def test_an_undo_that_is_cut_short_can_be_finished(owner, watched):
    for number in range(5):
        deliver(owner, make_mail(f"m{number}"))
    owner.messages.update(place="inbox")
    before, trash = standings(owner), owner.messages.filter(place="trash")
    block = owner, "address", "sender@example.com", "block", Door.WEB
    assert watched(lambda: act_on_sender(*block), trash.count) == [2, 4]
    action = Action.objects.get()
    with pytest.raises(ZeroDivisionError):
        watched(lambda: undo(action, Door.WEB), lambda: 1 / 0)
    assert trash.count() == 3 and Action.objects.get().can_be_undone
    undo(action, Door.WEB)
    assert standings(owner) == before and not Rule.objects.exists() and not action.can_be_undone


@committing
def test_an_undo_that_is_cut_short_after_its_last_message_can_be_finished(owner, watched):
    action = correcting.label(owner, [deliver(owner, spam_mail(n)).pk for n in range(2)], "spam", Door.WEB)
    with pytest.raises(ZeroDivisionError):
        watched(lambda: undo(action, Door.WEB), lambda: 1 / 0)
    undo(action, Door.WEB)
    assert not Action.objects.get().can_be_undone


@committing
def test_marking_deleting_a_folder_and_resetting_take_turns(owner, watched):
    messages = [deliver(owner, ham_mail(number)) for number in range(5)]
    unread = owner.messages.filter(is_read=False)
    assert watched(lambda: correcting.mark_read(owner, unread), unread.count) == [3, 1]

    folder = create_folder(owner, "Work")
    correcting.move(owner, owner.messages.all(), folder, Door.WEB)
    learn_all(owner.pk)
    account = MailAccount.objects.create(owner=owner, host="imap.example.com", port=993, username="ann")
    remote = account.remote_folders.create(name="Work", role="other", folder=folder)
    for one in messages:
        remote.copies.create(
            uid=one.pk,
            message=one,
            size=1,
            is_seen=True,
            agreed_read=True,
            agreed_place="folder",
            agreed_folder_id=folder.pk,
        )
    seen = watched(
        lambda: delete_folder(folder), lambda: (folder.messages.count(), len(pending_moves(account)))
    )
    assert seen == [(3, 0), (1, 0)]
    learn_all(owner.pk)
    assert set(Message.objects.values_list("place", "folder_label")) == {("inbox", "")}
    assert stored_counts(owner, "folder") == {}

    def lessons():
        assert_counts_equal_lessons(owner)
        return Lesson.objects.count(), owner.messages.exclude(label="").count()

    assert watched(lambda: reset_model(owner), lessons) == [(3, 3), (1, 1)]
    assert lessons() == (0, 0)


@committing
def test_a_rebuild_saves_in_turns_between_which_counts_equal_lessons(owner, watched, monkeypatch):
    train(owner)
    learned, classifier_id = stored_counts(owner), classifier_of(owner.pk).pk
    Lesson.objects.update(weight=0)
    classifier_of(owner.pk).token_counts.all().delete()
    owner.classifiers.filter(kind="spam").update(totals={"spam": 0, "ham": 0}, vocabulary_size=0)
    left, save_counts = [], rebuilding.save_counts
    monkeypatch.setattr(
        rebuilding, "save_counts", lambda *given: (left.extend(given[2]), save_counts(*given))
    )
    assert watched(lambda: rebuilding.rebuild(classifier_id), lambda: assert_counts_equal_lessons(owner))
    assert not left, "The last transaction reads no count."
    assert stored_counts(owner) == learned


@committing
def test_a_large_label_puts_no_more_calls_in_the_queue_than_a_small_one(owner, watched, sent, monkeypatch):
    monkeypatch.setattr(learning, "BATCH", 2)
    ids = [deliver(owner, spam_mail(number)).pk for number in range(6)]
    correcting.label(owner, ids, "spam", Door.WEB)
    assert sent.count("mailfilter.learn") == 1


def test_a_long_job_learns_only_a_few_of_a_users_waiting_labels_between_its_steps(owner):
    ids = [deliver(owner, spam_mail(number)).pk for number in range(learning.FEW + 3)]
    correcting.label(owner, ids, "spam", Door.WEB)
    learning.let_corrections_through()
    assert classifier_of(owner.pk).feedback.filter(learned_at=None).count() == 3


def test_large_messages_are_deleted_fewer_at_a_time():
    assert list(by_size(enumerate([1, 1, 1, 1, 9, 20, 1]), 3, 10)) == [[0, 1, 2], [3, 4], [5], [6]]


class Folder:
    """Open, so that it can be locked."""

    def __init__(self, path):
        self.descriptor = os.open(path, os.O_RDONLY)

    def fileno(self):
        return self.descriptor

    def close(self):
        os.close(self.descriptor)


def test_a_writer_that_waits_for_sqlite_goes_before_the_next_transaction(tmp_path, django_db_blocker):
    databases = ConnectionHandler({"default": database("", tmp_path)})

    def write():
        with closing(databases["default"]) as other:
            other.cursor().execute("INSERT INTO writes VALUES ('waited')")

    def is_waiting():
        with closing(Folder(tmp_path)) as turnstile:
            try:
                fcntl.flock(turnstile, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    with django_db_blocker.unblock(), ThreadPoolExecutor() as pool, closing(databases["default"]) as first:
        execute = first.cursor().execute
        execute("CREATE TABLE writes (who)")
        execute("BEGIN IMMEDIATE")
        pool.submit(write)
        wait_for(is_waiting)
        for statement in ("COMMIT", "BEGIN IMMEDIATE", "INSERT INTO writes VALUES ('again')", "COMMIT"):
            execute(statement)
        assert execute("SELECT who FROM writes").fetchall() == [("waited",), ("again",)]


def test_after_a_long_transaction_a_writer_rests_only_if_another_waits(
    tmp_path, django_db_blocker, monkeypatch
):
    def rest(seconds):
        rests.append(seconds)
        other.close()

    rests, clock = [], SimpleNamespace(now=0, sleep=rest, monotonic=lambda: clock.now)
    monkeypatch.setattr("mailfilter.models.turnstile.time", clock)
    databases = ConnectionHandler({"default": database("", tmp_path)})
    with django_db_blocker.unblock(), closing(databases["default"]) as writer:
        execute = writer.cursor().execute
        for _ in range(2):
            execute("BEGIN IMMEDIATE")
            clock.now += 0.25
            execute("COMMIT")
        other = Folder(tmp_path)
        fcntl.flock(other, fcntl.LOCK_EX)
        execute("BEGIN IMMEDIATE")
    assert rests == [0.25]
