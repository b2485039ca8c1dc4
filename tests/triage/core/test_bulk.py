"""A large change is made in stored batches, of which the worker runs most."""

from dataclasses import astuple
from datetime import timedelta

import pytest
from django.utils import timezone

from mailfilter import tasks
from mailfilter.models import Action, Door, Lease, Lesson, MailAccount, Message, PendingBatch, Rule
from mailfilter.triage.classifier import learning, rebuilding
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.resetting import reset_model
from mailfilter.triage.core import bulk, jobs, queue
from mailfilter.triage.core.batches import by_size
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.folders import create_folder, delete_folder
from mailfilter.triage.mailbox.senders import act_on_sender
from mailfilter.triage.mailbox.standing import Standing
from mailfilter.triage.mailbox.undoing import undo
from mailfilter.triage.sync.outgoing import pending_moves
from tests.support.counts import assert_counts_equal_lessons, stored_counts
from tests.support.mail import deliver, make_mail, spam_mail, train
from tests.support.worker import run_worker

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def sent(monkeypatch):
    """Batches are of two messages, and a request runs only the first."""
    calls = []
    monkeypatch.setattr(queue, "send", lambda task, *_: calls.append(task) or True)
    monkeypatch.setattr(bulk, "BATCH_SIZE", 2)
    monkeypatch.setattr(bulk, "BATCHES_IN_REQUEST", 0)
    return calls


def after_each_batch(owner, look):
    return [look(), *(look() for _ in bulk.BULK.steps(owner.pk)), look()]


def standings(owner):
    return {message.pk: astuple(Standing.of(message)) for message in owner.messages.all()}


def five(owner):
    return [deliver(owner, spam_mail(number)).pk for number in range(5)]


def test_a_large_label_and_its_one_undo_are_exact_while_the_worker_learns_between_batches(owner):
    train(owner)
    five(owner)
    run_worker()
    before = standings(owner), stored_counts(owner)

    def work():
        tasks.learn(classifier_of(owner.pk).pk)
        return owner.messages.filter(label="ham").count()

    action = correcting.label(owner, owner.messages.all(), "ham", Door.WEB)
    assert action.message_count == 11
    assert after_each_batch(owner, work) == [7, 8, 9, 10, 11, 12, 14, 16, 17]
    assert Action.objects.get().message_count == 11
    undo(action, Door.WEB)
    assert not action.can_be_undone
    assert after_each_batch(owner, work) == [15, 13, 11, 9, 7, 6, 6]
    run_worker()
    assert (standings(owner), stored_counts(owner)) == before
    assert not Action.objects.get().can_be_undone
    assert_counts_equal_lessons(owner)


def test_a_large_change_does_not_wait_for_a_lease(owner):
    for job in (bulk.REJUDGE_JOB, bulk.BULK.name):
        Lease.objects.create(job=job, subject_id=owner.pk, held_until=timezone.now() + timedelta(1))
    assert correcting.mark_read(owner, five(owner)) == 5
    assert after_each_batch(owner, owner.messages.filter(is_read=False).count) == [3, 1, 0]


def test_a_message_that_always_fails_is_skipped_and_holds_up_no_other(owner):
    ids = five(owner)
    correcting.mark_read(owner, ids)
    PendingBatch.objects.filter(pk=PendingBatch.objects.earliest("pk").pk).update(items=["no id", ids[3]])
    for _ in range(jobs.ATTEMPTS):
        with pytest.raises(TypeError):
            tasks.change_in_bulk(owner.pk)
    run_worker()
    assert owner.messages.get(is_read=False).pk == ids[2] and not PendingBatch.objects.exists()


def test_what_the_user_does_meanwhile_stands(owner):
    ids = five(owner)
    action = correcting.label(owner, ids, "spam", Door.WEB)
    correcting.label(owner, ids[-1:], "ham", Door.WEB)
    run_worker()
    assert [one.label for one in owner.messages.order_by("pk")] == ["spam"] * 4 + ["ham"]
    assert Action.objects.get(pk=action.pk).message_count == 4

    assert delete_messages(owner, owner.messages.filter(place="spam")) == 4
    correcting.label(owner, [ids[3]], "ham", Door.WEB)
    run_worker()
    assert set(standings(owner)) == set(ids[3:])


def test_undo_stops_an_action_that_is_under_way(owner):
    for number in range(5):
        deliver(owner, make_mail(f"m{number}"))
    owner.messages.update(place="inbox")
    before = standings(owner)
    action = act_on_sender(owner, "address", "sender@example.com", "block", Door.WEB)
    assert owner.messages.filter(place="trash").count() == 2
    undo(action, Door.WEB)
    tasks.change_in_bulk(owner.pk)
    assert standings(owner) == before and not Rule.objects.exists() and not action.can_be_undone


def test_a_folder_is_deleted_in_batches_without_emptying_the_servers(owner):
    ids, folder = five(owner), create_folder(owner, "Work")
    correcting.move(owner, ids, folder, Door.WEB)
    run_worker()
    account = MailAccount.objects.create(owner=owner, host="imap.example.com", port=993, username="ann")
    remote = account.remote_folders.create(name="Work", role="other", folder=folder)
    agreed = {"agreed_read": True, "agreed_place": "folder", "agreed_folder_id": folder.pk}
    for one in ids:
        remote.copies.create(uid=one, message_id=one, size=1, is_seen=True, **agreed)
    assert not delete_folder(folder)
    seen = after_each_batch(owner, lambda: (folder.messages.count(), len(pending_moves(account))))
    assert seen == [(3, 0), (1, 0), (0, 0), (0, 0)]
    run_worker()
    assert set(Message.objects.values_list("place", "folder_label")) == {("inbox", "")}
    assert stored_counts(owner, "folder") == {} and not owner.folders.exists()


@pytest.mark.parametrize("labels_meanwhile", [0, 1])
def test_a_reset_forgets_all_but_the_labels_that_are_given_meanwhile(owner, labels_meanwhile):
    ids = five(owner)
    correcting.label(owner, ids, "spam", Door.WEB)
    run_worker()
    assert not reset_model(owner)
    correcting.label(owner, ids[::-1][:labels_meanwhile], "ham", Door.WEB)
    run_worker()
    assert [one.label for one in Lesson.objects.all()] == ["ham"] * labels_meanwhile
    assert owner.messages.exclude(label="").count() == Action.objects.count() == labels_meanwhile
    assert_counts_equal_lessons(owner)


def test_counts_equal_lessons_between_the_batches_of_a_rebuild(owner):
    train(owner)
    learned = stored_counts(owner)
    Lesson.objects.update(weight=0)
    classifier_of(owner.pk).token_counts.all().delete()
    owner.classifiers.filter(kind="spam").update(totals={"spam": 0, "ham": 0}, vocabulary_size=0)
    rebuilding.rebuild(classifier_of(owner.pk).pk, lambda: assert_counts_equal_lessons(owner))
    assert stored_counts(owner) == learned


def test_a_large_label_puts_no_more_calls_in_the_queue_than_a_small_one(owner, sent, monkeypatch):
    monkeypatch.setattr(learning, "BATCH", 2)
    correcting.label(owner, five(owner), "spam", Door.WEB)
    tasks.change_in_bulk(owner.pk)
    assert sent.count("mailfilter.learn") == 1


def test_large_messages_are_deleted_fewer_at_a_time():
    assert list(by_size(enumerate([1, 1, 1, 1, 9, 20, 1]), 3, 10)) == [[0, 1, 2], [3, 4], [5], [6]]
