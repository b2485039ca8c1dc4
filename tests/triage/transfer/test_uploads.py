from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from mailfilter import tasks
from mailfilter.mail.mailboxes import mbox_entry
from mailfilter.models import Door, Lesson, MailImport, Profile, UploadChunk
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.core import jobs
from mailfilter.triage.core.errors import OverQuota, Refused
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.transfer import importing, removing, uploads
from tests.support.mail import deliver, ham_mail


def mbox(count):
    return BytesIO(b"".join(mbox_entry(ham_mail(number), timezone.now()) for number in range(count)))


def test_an_upload_in_many_chunks_is_imported_and_its_bad_files_named(owner, monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 300)
    files = [("Inbox", mbox(5)), ("empty.eml", BytesIO()), ("one.eml", BytesIO(ham_mail(9)))]
    mail_import = uploads.upload(owner, files, label="ham")
    tasks.run_upload(mail_import.pk)
    mail_import.refresh_from_db()
    assert (mail_import.status, mail_import.imported, mail_import.labelled) == ("done", 6, 6)
    assert [problem["name"] for problem in mail_import.problems] == ["empty.eml"]
    assert not UploadChunk.objects.exists()


def test_an_interrupted_upload_goes_on_from_where_it_stopped(owner, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_MESSAGES", 2)
    mail_import = uploads.upload(owner, [("Inbox", mbox(5))])
    for _ in uploads.UPLOAD.steps(mail_import.pk):
        if owner.messages.exists():
            break
    assert MailImport.objects.get().imported == 2

    tasks.run_upload(mail_import.pk)
    mail_import.refresh_from_db()
    assert (mail_import.status, mail_import.imported, mail_import.duplicates) == ("done", 5, 0)


def test_an_upload_that_was_cut_off_is_closed_and_its_pieces_dropped(owner):
    uploads.upload(owner, [("Inbox", mbox(1))])
    MailImport.objects.update(status="uploading", updated_at=timezone.now() - timedelta(hours=1))
    uploads.close_abandoned_imports()
    assert MailImport.objects.get().status == "failed" and not UploadChunk.objects.exists()


def test_a_large_import_is_removed_by_the_worker_with_all_that_it_taught(owner, monkeypatch):
    monkeypatch.setattr(removing, "REMOVED_AT_ONCE", 2)
    tasks.run_upload(uploads.upload(owner, [("Inbox", mbox(5))], label="ham").pk)
    assert not removing.request_removal(MailImport.objects.get())
    assert owner.messages.count() == 5
    tasks.run_upload(uploads.waiting_uploads().get().pk)
    assert not (MailImport.objects.exists() or owner.messages.exists() or Lesson.objects.exists())


def test_removing_an_import_takes_back_its_labels_from_mail_that_was_here(owner):
    untouched, corrected = deliver(owner, ham_mail(0)), deliver(owner, ham_mail(1))
    tasks.run_upload(uploads.upload(owner, [("Inbox", mbox(3))], label="spam").pk)
    assert owner.messages.filter(label="spam").count() == 3
    correcting.label(owner, [corrected.pk], "ham", Door.WEB)
    removing.request_removal(MailImport.objects.get())
    learn_all(owner.pk)
    standings = set(owner.messages.values_list("pk", "label", "place"))
    assert standings == {(untouched.pk, "", untouched.place), (corrected.pk, "ham", "inbox")}
    assert list(Lesson.objects.values_list("message", "label")) == [(corrected.pk, "ham")]


def test_a_worker_stops_when_another_has_taken_up_its_import(owner, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_MESSAGES", 2)
    mail_import = uploads.upload(owner, [("Inbox", mbox(5))])
    with pytest.raises(jobs.ClaimLost):
        for _ in uploads.UPLOAD.steps(mail_import.pk):
            if owner.messages.exists():
                MailImport.objects.update(attempts=2)
    assert MailImport.objects.values_list("status", "imported").get() == ("running", 2)
    assert owner.messages.count() == 2 and UploadChunk.objects.exists()


def test_an_upload_is_refused_behind_too_many_others_or_with_storage_full(owner, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_WAITING", 1)
    uploads.upload(owner, [("Inbox", mbox(1))])
    with pytest.raises(Refused, match="waiting"):
        uploads.upload(owner, [("Inbox", mbox(1))])
    Profile.objects.update(quota_bytes=5, stored_bytes=5)
    with pytest.raises(Refused, match="storage is full"):
        uploads.upload(owner, [("Inbox", mbox(1))])
    assert MailImport.objects.count() == 1


def test_waiting_uploads_count_against_the_quota(owner, monkeypatch):
    monkeypatch.setattr(uploads, "SPARE_BYTES", 0)
    size = len(mbox(4).getvalue())
    Profile.objects.update(quota_bytes=size)
    with pytest.raises(OverQuota, match="more than your storage has room for"):
        uploads.upload(owner, [("Inbox", mbox(8))])
    assert not (MailImport.objects.exists() or UploadChunk.objects.exists())
    uploads.upload(owner, [("Inbox", mbox(4))])
    with pytest.raises(OverQuota, match="does not fit"):
        uploads.upload(owner, [("Inbox", mbox(1))])


def test_an_unfinished_import_cannot_be_removed(owner):
    with pytest.raises(Refused, match="once it has finished"):
        removing.request_removal(uploads.upload(owner, [("Inbox", mbox(1))]))
