import signal
from datetime import timedelta
from io import BytesIO

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from mailfilter import tasks
from mailfilter.mail.mailboxes import mbox_entry
from mailfilter.models import Classifier, Lease, MailImport
from mailfilter.triage.classifier import rebuilding
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.core import jobs, queue
from mailfilter.triage.mailbox import rejudging
from mailfilter.triage.operations import tidying
from mailfilter.triage.operations.sweeping import sweep
from mailfilter.triage.transfer import importing, uploads
from tests.support.mail import deliver, ham_mail, spam_mail, train
from tests.support.redis import Redis
from tests.support.site import Site


@pytest.fixture
def swept(monkeypatch, django_capture_on_commit_callbacks):
    """Sweeps, and returns the tasks that this sent."""

    def sweep_once(broker_takes=True):
        sent = []
        monkeypatch.setattr(queue, "send", lambda task, *_: sent.append(task) or broker_takes)
        with django_capture_on_commit_callbacks(execute=True):
            sweep()
        return sent

    return sweep_once


def upload(owner, count):
    mbox = b"".join(mbox_entry(ham_mail(number), timezone.now()) for number in range(count))
    return uploads.upload(owner, [("Inbox", BytesIO(mbox))])


def long_ago():
    return timezone.now() - timedelta(hours=1)


def test_the_sweep_calls_a_job_once_and_again_only_if_the_call_is_lost(owner, swept):
    upload(owner, 1)
    assert swept(broker_takes=False) == swept() == ["mailfilter.run_upload"]
    assert swept() == []
    Lease.objects.update(called_at=long_ago())
    assert swept() == ["mailfilter.run_upload"]


def test_a_job_in_hand_is_neither_called_nor_claimed_again(owner, swept):
    train(owner)
    Classifier.objects.update(needs_rejudging=False)
    rebuilding.request_rebuild(owner.pk, "spam")
    classifier, seen = classifier_of(owner.pk), []

    def meanwhile():
        tasks.rebuild(classifier.pk)
        seen.append((swept(), classifier_of(owner.pk).version))

    jobs.run(rebuilding.REBUILD, classifier.pk, meanwhile)
    assert seen == [([], classifier.version)]
    assert classifier.runs.count() == 1 and not Lease.objects.exists()


def test_a_job_is_taken_from_a_worker_that_has_gone_quiet_which_then_stops(owner):
    done = []

    def steps(_user_id):
        for number in range(3):
            done.append(number)
            yield

    job = jobs.Job("counting", User.objects.all, steps, owner_field="pk")

    def stall():
        Lease.objects.update(held_until=long_ago())
        jobs.run(job, owner.pk)

    jobs.run(job, owner.pk, stall)
    assert done == [0, 0, 1, 2]


def test_a_small_upload_does_not_wait_for_the_end_of_another_users_large_one(owner, outsider, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_MESSAGES", 2)
    monkeypatch.setattr(jobs, "LOOK_EVERY", timedelta(0))
    large, second, small = upload(owner, 12), upload(owner, 1), upload(outsider, 1)
    tasks.run_upload(large.pk)
    finished = MailImport.objects.filter(status="done").order_by("updated_at")
    assert list(finished) == [small, large] and list(uploads.waiting_uploads()) == [second]


@pytest.mark.django_db(transaction=True)
def test_a_small_upload_waits_neither_for_a_large_file_to_be_unpacked_nor_for_tidying(
    owner, outsider, monkeypatch
):
    mail_in_file = uploads.mail_in_file

    def unpacked(mail_import, *arguments, **options):
        if mail_import == large:
            seen.append(outsider.messages.count())
        return mail_in_file(mail_import, *arguments, **options)

    monkeypatch.setattr(queue, "send", lambda *_: False)
    monkeypatch.setattr(jobs, "LOOK_EVERY", timedelta(0))
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 500)
    monkeypatch.setattr(uploads, "mail_in_file", unpacked)
    large, _small, seen = upload(owner, 8), upload(outsider, 1), []
    tasks.run_upload(large.pk)
    assert seen[0] == 1

    owner.messages.update(place="trash", moved_at=timezone.now() - timedelta(days=99))
    monkeypatch.setattr(tidying, "prune_history", lambda: seen.append(outsider.messages.count()))
    monkeypatch.setattr("mailfilter.triage.mailbox.deleting.MESSAGES_A_TURN", 1)
    upload(outsider, 2)
    tasks.tidy()
    assert seen[-1] == 2 and not owner.messages.exists()


def test_a_job_of_quick_steps_is_done_in_one_turn(owner, outsider, monkeypatch):
    now, done = [timezone.now()], []

    def steps(user_id):
        for _ in range(3):
            done.append(user_id)
            now[0] += timedelta(seconds=1 if user_id == owner.pk else 0.01)
            yield

    def unfinished():
        return User.objects.exclude(pk__in=[one for one in done if done.count(one) == 3])

    monkeypatch.setattr(timezone, "now", lambda: now[0])
    job = jobs.Job("counting", unfinished, steps, owner_field="pk")
    jobs.run(job, owner.pk, others=[job])
    assert done == [owner.pk, *[outsider.pk] * 3, owner.pk, owner.pk]


def test_an_upload_that_keeps_failing_is_given_up(owner, monkeypatch):
    mail_import = upload(owner, 1)
    monkeypatch.setattr(importing, "_store", lambda *_: 1 / 0)
    for _ in range(jobs.ATTEMPTS):
        with pytest.raises(ZeroDivisionError):
            tasks.run_upload(mail_import.pk)
    tasks.run_upload(mail_import.pk)
    assert MailImport.objects.get().status == "failed" and not Lease.objects.exists()


def test_a_failed_rejudging_is_tried_again_after_a_rest(owner, monkeypatch, swept):
    waiting = deliver(owner, spam_mail())
    train(owner)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(rejudging, "_follow", lambda *_: 1 / 0)
        tasks.learn(classifier_of(owner.pk).pk)
    assert swept() == []
    Lease.objects.update(failed_at=long_ago())
    assert swept() == ["mailfilter.rejudge"]
    tasks.rejudge(owner.pk)
    assert owner.messages.get(pk=waiting.pk).place == "spam" and swept() == []


def test_a_request_succeeds_while_redis_is_frozen(tmp_path):
    redis = Redis(tmp_path)
    redis.start()
    try:
        with Site(tmp_path, REDIS_URL=redis.url) as site:
            user = site.add_user()
            user.post_mail(spam_mail(0), "spam")
            user.wait_until_learned()
            redis.process.send_signal(signal.SIGSTOP)
            try:
                user.post_mail(spam_mail(1), "spam")
                user.post_mail(spam_mail(2), "spam")
            finally:
                redis.process.send_signal(signal.SIGCONT)
            user.wait_until_learned()
            assert user.get("model/")["spam_labels"] == 3
    finally:
        redis.stop()
