import signal
from dataclasses import replace
from datetime import timedelta
from io import BytesIO

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from mailfilter import tasks
from mailfilter.mail.mailboxes import mbox_entry
from mailfilter.models import Lease, MailImport, Message
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.core import jobs, queue
from mailfilter.triage.mailbox import rejudging
from mailfilter.triage.operations.sweeping import sweep
from mailfilter.triage.transfer import uploads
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


@pytest.fixture
def calls(monkeypatch):
    """The queue, for a worker whose every slice is one step."""
    sent = []
    monkeypatch.setattr(queue, "send", lambda task, row_id, _queue: sent.append((task, row_id)) or True)
    monkeypatch.setattr(jobs, "SLICE", timedelta(0))
    return sent


def counting(done, failure=None):
    """A job of three steps for each user."""

    def steps(user_id):
        for _ in range(3):
            if failure:
                raise failure
            done.append(user_id)
            yield

    def unfinished():
        return User.objects.exclude(pk__in=[one for one in done if done.count(one) >= 3])

    return jobs.Job("counting", unfinished, steps, owner_field="pk")


def test_jobs_go_on_by_slices_in_the_order_of_the_queue(owner, outsider, calls):
    job = counting(done := [])
    calls += [("", owner.pk), ("", outsider.pk)]
    while calls:
        jobs.run_slice(job, calls.pop(0)[1])
    assert done == [owner.pk, outsider.pk] * 3 and not Lease.objects.exists()


def test_a_worker_passes_on_the_call_for_a_job_that_another_has_paused(owner, calls):
    now = timezone.now()
    Lease.objects.create(job="counting", subject_id=owner.pk, called_at=now, held_until=now + timedelta(1))
    jobs.run_slice(counting(done := []), owner.pk)
    assert (done, calls) == ([], [("mailfilter.counting", owner.pk)])


def test_a_job_is_taken_only_from_a_worker_that_has_gone_quiet_which_then_stops(owner, calls):
    job = counting(done := [])
    jobs.run_slice(job, owner.pk)
    jobs.run(job, owner.pk)
    assert len(done) == 1
    Lease.objects.update(held_until=long_ago())
    jobs.run(job, owner.pk)
    jobs.run_slice(job, owner.pk)
    assert len(done) == 4


@pytest.mark.django_db(transaction=True)
def test_a_small_upload_waits_neither_for_another_users_large_file_nor_for_their_next(
    owner, outsider, monkeypatch, calls
):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 500)
    large, second, small = upload(owner, 24), upload(owner, 1), upload(outsider, 1)
    stored_meanwhile = set()
    while calls:
        task, row_id = calls.pop(0)
        if task == "mailfilter.run_upload":
            jobs.run_slice(uploads.UPLOAD, row_id)
        if not outsider.messages.exists():
            stored_meanwhile.add(owner.messages.count())
    assert list(MailImport.objects.filter(status="done").order_by("updated_at")) == [small, large, second]
    assert stored_meanwhile == {0}


def test_tidying_goes_on_from_one_slice_to_the_next(owner, outsider, calls):
    for user in (owner, outsider):
        deliver(user, spam_mail())
    Message.objects.update(place="trash", moved_at=timezone.now() - timedelta(days=99))
    tasks.tidy()
    assert Message.objects.count() == 1
    while ("mailfilter.tidy", None) in calls:
        calls.clear()
        tasks.tidy()
    assert not Message.objects.exists()


def test_a_job_that_keeps_failing_is_given_up(owner):
    given_up = []
    job = replace(counting([], ZeroDivisionError), give_up=given_up.append)
    for _ in range(jobs.ATTEMPTS):
        with pytest.raises(ZeroDivisionError):
            jobs.run(job, owner.pk)
    jobs.run(job, owner.pk)
    assert given_up == [owner.pk] and not Lease.objects.exists()


def test_a_failed_rejudging_is_tried_again_after_a_rest(owner, monkeypatch, swept):
    waiting = deliver(owner, spam_mail())
    train(owner)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(rejudging, "rejudge", lambda *_: 1 / 0)
        tasks.learn(classifier_of(owner.pk).pk)
    assert swept() == []
    Lease.objects.update(failed_at=long_ago())
    assert swept() == ["mailfilter.rejudge"]
    tasks.rejudge(owner.pk)
    assert owner.messages.get(pk=waiting.pk).place == "spam" and "mailfilter.rejudge" not in swept()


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
