from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from mailfilter.models import Door, Feedback, MailAccount, MailImport, Profile, SiteEvent, TrainingRun
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.operations.health import site_health, worker_health
from mailfilter.triage.operations.sweeping import sweep
from mailfilter.triage.transfer.uploads import upload
from mailfilter.web.dashboard.problems import problems_of
from tests.support.mail import deliver, ham_mail


@pytest.fixture(autouse=True)
def well(db, monkeypatch):
    monkeypatch.setattr("mailfilter.web.dashboard.problems.LITTLE_DISK_BYTES", 0)
    sweep()


def said():
    return " ".join(f"{problem.what} {problem.remedy}" for problem in problems_of(site_health()))


def ago(minutes):
    return timezone.now() - timedelta(minutes=minutes)


def run(owner, error=""):
    classifier = owner.classifiers.get(kind="spam")
    TrainingRun.objects.create(classifier=classifier, started_at=ago(0), seconds=1, labels=1, error=error)


def test_a_worker_that_sweeps_late_is_a_problem_unless_it_still_learns(owner):
    assert said() == ""
    SiteEvent.objects.update(happened_at=ago(2))
    assert "worker has not been heard from" in said()
    run(owner)
    assert (worker_health().state, said()) == ("busy", "")


def test_feedback_may_wait_a_little(owner):
    correcting.label(owner, [deliver(owner, ham_mail()).pk], "ham", Door.WEB)
    assert said() == ""
    Feedback.objects.update(created_at=ago(6))
    assert "waiting too long" in said()


def test_failed_training_is_a_problem_until_it_succeeds(owner):
    run(owner, "OperationalError")
    assert "Training fails for owner: OperationalError." in said()
    run(owner)
    assert said() == ""


def test_imap_accounts_that_fail_or_lag_are_problems_unless_the_user_is_disabled(owner):
    MailAccount.objects.create(owner=owner, username="a", last_synced_at=ago(1))
    assert said() == ""
    MailAccount.objects.update(last_synced_at=ago(60))
    assert "IMAP sync is late for owner" in said()
    MailAccount.objects.update(failure="password")
    assert "refuses the password" in said()
    owner.is_active = False
    owner.save()
    assert said() == ""


def test_an_account_that_waits_for_its_owner_is_not_late(owner):
    MailAccount.objects.create(owner=owner, username="a", awaits_roles=True)
    MailAccount.objects.update(created_at=ago(60))
    assert said() == ""


def test_no_new_password_is_advised_where_the_provider_takes_none(owner):
    MailAccount.objects.create(owner=owner, username="a", failure="oauth")
    assert "Set up its sign-in" in said()


def test_storage_that_runs_out_is_a_problem(owner, monkeypatch):
    Profile.objects.update(quota_bytes=100, stored_bytes=89)
    assert said() == ""
    Profile.objects.update(stored_bytes=95)
    assert "Storage is full, or nearly, for owner" in said()
    monkeypatch.setattr("mailfilter.web.dashboard.problems.LITTLE_DISK_BYTES", 2**70)
    assert said().startswith("The disk")


def test_an_upload_that_no_worker_takes_is_a_problem(owner):
    upload(owner, [("a.eml", BytesIO(ham_mail()))])
    assert said() == ""
    MailImport.objects.update(updated_at=ago(11))
    assert "bulk queue" in said()
