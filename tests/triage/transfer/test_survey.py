from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from mailfilter import tasks
from mailfilter.mail.mailboxes import mbox_entry
from mailfilter.models import Lesson, MailImport, UploadChunk
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.folders import create_folder
from mailfilter.triage.transfer import importing, removing, survey, uploads
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail

FOLDERS = {
    "Archive": [ham_mail(1)],
    "Inbox": [ham_mail(2)],
    "Junk": [spam_mail(1)],
    "Offers": [spam_mail(2), spam_mail(3)],
    "Work": [ham_mail(3), ham_mail(4)],
}


def mbox(raws):
    return b"".join(mbox_entry(raw, timezone.now()) for raw in raws)


def uploaded(owner, folders=FOLDERS, **options):
    files = [(f"{name}.mbox", BytesIO(mbox(raws))) for name, raws in folders.items()]
    return run(uploads.upload(owner, files, **options))


def run(mail_import):
    tasks.run_upload(mail_import.pk)
    return MailImport.objects.get(pk=mail_import.pk)


def table(mail_import):
    return [(row["name"], row["messages"], row["taken_for"]) for row in mail_import.folders]


def standings(owner):
    return list(owner.messages.order_by("pk").values_list("label", "place", "folder__name"))


@pytest.fixture
def zipped(tmp_path):
    with ZipFile(tmp_path / "mail.zip", "w") as archive:
        for name, raws in FOLDERS.items():
            archive.writestr(f"{name}.mbox", mbox(raws))
    return tmp_path / "mail.zip"


def test_a_preview_imports_nothing_until_its_rows_are_confirmed(owner):
    create_folder(owner, "Job")
    waiting = uploaded(owner, keep_folders=True, preview=True)
    assert (waiting.status, waiting.total, owner.messages.count()) == ("preview", 7, 0)
    assert table(waiting) == [
        *(("Archive", 1, "archive"), ("Inbox", 1, "good"), ("Junk", 1, "spam")),
        *(("Offers", 2, "folder"), ("Work", 2, "folder")),
    ]
    with pytest.raises(Refused, match="cannot be taken"):
        uploads.confirm(waiting, {0: "saved"})
    uploads.confirm(waiting, {1: "skip", 2: "trash", 3: "spam", 4: "folder:job"})
    done = run(waiting)
    assert (done.status, done.skipped, done.seen, done.labelled) == ("done", 1, 7, 5)
    assert standings(owner) == [
        *(("ham", "archive", None), ("", "trash", None)),
        *[("spam", "spam", None)] * 2,
        *[("ham", "folder", "Job")] * 2,
    ]
    with pytest.raises(Refused, match="not waiting"):
        uploads.confirm(done, {})


def test_kept_folders_teach_and_removal_takes_that_back(owner):
    before = deliver(owner, ham_mail(3))
    done = uploaded(owner, keep_folders=True)
    assert Lesson.objects.filter(label=owner.folders.get(name="Work").label).count() == 2
    removing.request_removal(done)
    learn_all(owner.pk)
    assert standings(owner) == [("", before.place, None)]
    assert not (Lesson.objects.exists() or owner.folders.exists())


def test_folders_are_not_kept_unless_asked(owner):
    uploaded(owner, label_by_folder=True)
    assert {place for _label, place, _folder in standings(owner)} == {"inbox", "spam"}


@pytest.mark.parametrize("batch", [1, 300])
@pytest.mark.parametrize("names", [("Inbox", "Junk"), ("Junk", "Inbox"), ("Work", "Junk"), ("Junk", "Work")])
def test_mail_that_is_also_in_junk_is_spam(owner, monkeypatch, names, batch):
    monkeypatch.setattr(importing, "BATCH_MESSAGES", batch)
    done = uploaded(owner, {name: [spam_mail()] for name in names}, keep_folders=True)
    assert standings(owner) == [("spam", "spam", None)]
    assert (done.labelled, list(Lesson.objects.values_list("label", flat=True))) == (1, ["spam"])


def test_a_folder_of_spam_under_an_unknown_name_is_not_learned_as_good(owner, starter):
    text = "Verify your password within 24 hours, or your account will be closed: http://login.example/verify"

    def phishing(subject, senders):
        return [
            make_mail(f"{subject} {n}", text, f"Bank Security <alert@{one}.example>") for n, one in senders
        ]

    five = list(enumerate(["xk3q9z", "zq8w1v", "pp0x7k", "k2j9qq", "v7z3xw"]))
    folders = {
        "Rubbish": phishing("Urgent: your account has been suspended", five),
        "Not spam": phishing("Urgent: your account is suspended", five),
        "Bank": phishing("Urgent: account suspended", enumerate(["xk3q9z"] * 5)),
    }
    done = uploaded(owner, folders, label_by_folder=True)
    assert [kind for *_, kind in table(done)] == ["mixed", "good", "good"] and done.labelled == 10
    waiting = uploaded(owner, folders, label_by_folder=True, preview=True)
    uploads.confirm(waiting, {0: "good"})
    assert run(waiting).labelled == 5


def test_a_preview_can_be_discarded_and_does_not_wait_for_ever(owner):
    assert removing.request_removal(uploaded(owner, preview=True))
    uploaded(owner, preview=True)
    MailImport.objects.update(updated_at=timezone.now() - timedelta(days=8))
    uploads.close_abandoned_imports()
    assert MailImport.objects.get().status == "failed" and not UploadChunk.objects.exists()


def test_folders_past_the_limit_share_a_row(owner, monkeypatch):
    monkeypatch.setattr(survey, "MOST_ROWS", 3)
    assert table(uploaded(owner, keep_folders=True))[3:] == [("…", 4, "good")]


def test_an_upload_with_nothing_readable_is_not_headed_done(owner, client):
    done = run(uploads.upload(owner, [("a.eml", BytesIO())], keep_folders=True, preview=True))
    client.force_login(owner)
    page = client.get(f"/imports/{done.pk}/").text
    assert "Nothing could be read" in page and "Done" not in page


def test_one_label_for_all_does_not_go_with_keeping_folders(owner):
    with pytest.raises(Refused, match="keeps folders"):
        uploads.upload(owner, [("a.eml", BytesIO(spam_mail()))], label="spam", keep_folders=True)
    assert not MailImport.objects.exists()


def test_the_command_has_a_dry_run_and_can_change_a_row(owner, zipped, capsys):
    arguments = ["import_mail", "owner", zipped, "--keep-folders", "--take", "Offers=spam"]
    call_command(*arguments, "--dry-run")
    assert "2  spam       Offers\n" in capsys.readouterr().out and not MailImport.objects.exists()
    with pytest.raises(CommandError, match="no folder called"):
        call_command(*arguments, "--take", "Ofers=skip")
    call_command(*arguments)
    assert owner.messages.filter(label="spam").count() == 3 and owner.folders.get().name == "Work"


@pytest.mark.parametrize("batch", [1, 300])
@pytest.mark.parametrize("names", [("Trash", "live"), ("live", "Trash")])
@pytest.mark.parametrize(
    ("live", "standing"),
    [
        ("Inbox", ("ham", "inbox", None)),
        ("Archive", ("ham", "archive", None)),
        ("Work", ("ham", "folder", "Work")),
        ("Junk", ("spam", "spam", None)),
    ],
)
def test_a_deleted_copy_gives_way_to_a_live_one(owner, monkeypatch, batch, names, live, standing):
    monkeypatch.setattr(importing, "BATCH_MESSAGES", batch)
    uploaded(owner, {name.replace("live", live): [ham_mail(1)] for name in names}, keep_folders=True)
    assert standings(owner) == [standing]
