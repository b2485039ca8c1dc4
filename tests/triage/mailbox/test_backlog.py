from io import BytesIO, StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from mailfilter import tasks
from mailfilter.mail.mailboxes import mbox_entry
from mailfilter.models import Door, MailImport
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.classifier.status import model_status
from mailfilter.triage.mailbox import correcting, listing, opening, rejudging, undoing
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from mailfilter.triage.transfer import uploads
from tests.support.mail import ham_mail, spam_mail, train
from tests.support.worker import run_worker


@pytest.fixture(autouse=True)
def few_are_recent(monkeypatch):
    monkeypatch.setattr(rejudging, "RECENT", 4)


def bring(owner, make, numbers, **fields):
    arrivals = [Arrival(read(make(number)), **fields) for number in numbers]
    return [receipt.message.pk for receipt in receive_all(owner, arrivals, Door.IMPORT)]


def places(owner, ids):
    return set(owner.messages.filter(pk__in=ids).values_list("place", flat=True))


def teach(owner, spam, ham):
    correcting.label(owner, spam, "spam", Door.WEB)
    correcting.label(owner, ham, "ham", Door.WEB)


@pytest.mark.parametrize("is_read", [False, True])
def test_all_mail_follows_the_first_verdicts_with_progress_and_one_undo(owner, client, is_read):
    spam, ham = (bring(owner, make, range(60), is_read=is_read) for make in (spam_mail, ham_mail))
    teach(owner, spam[:6], ham[:6])
    tasks.learn(classifier_of(owner.pk).pk)
    assert model_status(owner).messages_to_judge == 120
    client.force_login(owner)
    assert "Judging your mail again: 0 of 120" in client.get("/", follow=True).text

    run_worker()
    assert (places(owner, spam), places(owner, ham)) == ({"spam"}, {"inbox"})
    assert model_status(owner).messages_to_judge == 0
    [move] = listing.automatic_moves(owner)
    assert move.message_count == 108

    undoing.undo(move, Door.WEB)
    run_worker()
    assert places(owner, spam[6:] + ham[6:]) == {"unsure"}


def test_mail_that_was_opened_here_stays(owner):
    spam, ham = (bring(owner, make, range(8), is_read=True) for make in (spam_mail, ham_mail))
    opening.open_for_reading(owner.messages.get(pk=spam[6]))
    teach(owner, spam[:6], ham[:6])
    run_worker()
    assert [places(owner, [one]) for one in spam[6:]] == [{"unsure"}, {"spam"}]


def test_after_a_large_change_unread_mail_leaves_the_inbox_and_read_mail_does_not(owner):
    taught = train(owner)
    read_mail, unread = bring(owner, ham_mail, range(3), is_read=True), bring(owner, ham_mail, range(3, 12))
    run_worker()
    teach(owner, *([one.pk for one in taught if one.label == label] for label in ("ham", "spam")))
    run_worker()
    assert (places(owner, read_mail), places(owner, unread)) == ({"inbox"}, {"spam"})


def mbox(make, numbers):
    return b"".join(mbox_entry(make(number), timezone.now()) for number in numbers)


def test_an_import_says_so_if_the_model_contradicts_its_labels(owner, client, tmp_path):
    def copy_of_spam(number):
        return b"Message-ID: <%d@lottery.example>\n" % number + spam_mail()

    def run(inbox):
        (tmp_path / "Inbox").write_bytes(mbox(ham_mail, range(12)) + inbox)
        (tmp_path / "Junk").write_bytes(mbox(copy_of_spam, range(40)))
        out = StringIO()
        files = [tmp_path / "Inbox", tmp_path / "Junk"]
        call_command("import_mail", "owner", *files, "--label-by-folder", stdout=out)
        return out.getvalue(), MailImport.objects.latest("pk")

    said, mail_import = run(mbox(copy_of_spam, range(100, 104)))
    assert "finds 4 of 16 good messages from this import spam-like" in said
    client.force_login(owner)
    assert mail_import.warning in client.get(f"/imports/{mail_import.pk}/").text
    token = {"Authorization": f"Bearer {issue_token(owner, 'test')}"}
    shown = client.get(f"/api/v1/imports/{mail_import.pk}/", headers=token).json()
    assert shown["disagreement"] == {"label": "ham", "checked": 16, "contradicted": 4}


def test_an_import_that_the_model_agrees_with_has_no_warning(owner):
    files = [("Inbox", BytesIO(mbox(ham_mail, range(8)))), ("Junk", BytesIO(mbox(spam_mail, range(8))))]
    uploads.upload(owner, files, label_by_folder=True)
    run_worker()
    mail_import = MailImport.objects.get()
    assert (mail_import.labelled, mail_import.warning) == (16, "")
