from io import BytesIO

import pytest
from django.urls import reverse
from django.utils import timezone

from mailfilter import tasks
from mailfilter.mail.identity import digest_of, old_digests
from mailfilter.mail.mailboxes import mbox_entry
from mailfilter.models import Door, Feedback, Lesson, MailImport, Profile, Source
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import original_bytes
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.receiving import receive
from mailfilter.triage.mailbox.undoing import undo
from mailfilter.triage.operations.statistics import Statistics
from mailfilter.triage.transfer import removing, uploads
from tests.support.counts import assert_counts_equal_lessons
from tests.support.mail import deliver, ham_mail, train

PLAIN = ham_mail()
CRLF = PLAIN.replace(b"\n", b"\r\n")
TAKEOUT = b"X-GM-THRID: 1700000000000000001\r\nX-Gmail-Labels: Inbox,\r\n Opened\r\n" + CRLF
FORMS = [PLAIN, CRLF, TAKEOUT, PLAIN + b"\n", b"From a@example.com Thu Jan  1 00:00:00 2026\n" + PLAIN]


def imported(owner, numbers, label=""):
    mbox = b"".join(mbox_entry(ham_mail(number), timezone.now()) for number in numbers)
    mail_import = uploads.upload(owner, [("mail", BytesIO(mbox))], label=label)
    tasks.run_upload(mail_import.pk)
    return mail_import


def remove(mail_import):
    assert removing.request_removal(mail_import)
    learn_all(mail_import.owner_id)
    assert_counts_equal_lessons(mail_import.owner)


def labels(owner):
    found = list(owner.messages.order_by("pk").values_list("label", flat=True))
    assert sorted(Lesson.objects.exclude(message=None).values_list("label", flat=True)) == sorted(
        filter(None, found)
    )
    return found


@pytest.mark.parametrize("first", FORMS)
def test_the_same_mail_in_any_form_is_one_message_and_keeps_its_first_bytes(owner, first):
    message = deliver(owner, first)
    assert [receive(owner, raw, Door.IMAP).message for raw in FORMS] == [message] * len(FORMS)
    assert original_bytes(message) == first


def test_what_a_body_says_is_never_taken_for_mailbox_state():
    assert digest_of(PLAIN + b"X-GM-THRID: 1\n") != digest_of(PLAIN + b"X-GM-THRID: 2\n")


def test_mail_stored_under_an_old_digest_is_known_in_its_other_forms(owner):
    message = deliver(owner, CRLF)
    owner.messages.update(digest=next(old_digests(CRLF)))
    Profile.objects.update(has_old_digests=True)
    assert owner.messages.get().digest != message.digest
    assert {receive(owner, raw, Door.IMAP).message for raw in (CRLF, PLAIN, TAKEOUT)} == {message}


@pytest.mark.parametrize("going", [0, 1])
def test_removing_either_of_two_imports_keeps_the_mail_that_they_share(client, owner, going):
    imports = [imported(owner, range(5), "ham"), imported(owner, range(3, 8), "ham")]
    client.force_login(owner)
    page = client.get(reverse("remove-import", args=[imports[going].pk])).text
    assert "deletes the 3 messages" in page and "2 messages stay" in page
    remove(imports.pop(going))
    assert labels(owner) == ["ham"] * 5 and imports[0].messages.count() == 5
    remove(imports[0])
    assert not (owner.messages.exists() or Lesson.objects.exists() or Source.objects.exists())


def test_mail_that_an_account_also_brought_stays_without_the_imports_label(owner):
    mail_import = imported(owner, range(3), "spam")
    corrected, _ = (receive(owner, ham_mail(number), Door.IMAP).message for number in range(2))
    correcting.label(owner, [corrected.pk], "ham", Door.WEB)
    remove(mail_import)
    assert labels(owner) == ["ham", ""]
    assert set(owner.messages.values_list("door", "mail_import")) == {("imap", None)}


def test_removing_an_import_of_1_0_0_unlearns_its_mail_and_puts_it_in_trash(client, owner):
    old, new = imported(owner, range(2), "ham"), imported(owner, [2], "ham")
    MailImport.objects.filter(pk=old.pk).update(total=0, folders=None)
    Profile.objects.update(has_old_digests=True)
    client.force_login(owner)
    assert "messages to Trash" in client.get(reverse("remove-import", args=[old.pk])).text
    for mail_import in (old, new):
        remove(MailImport.objects.get(pk=mail_import.pk))
    assert list(owner.messages.values_list("place", "label")) == [("trash", "")] * 2
    assert not Lesson.objects.exists()


def test_shared_mail_ends_with_the_last_label_that_it_still_came_with(owner):
    as_spam, as_ham, unsorted = (imported(owner, [0], label) for label in ("spam", "ham", ""))
    remove(as_spam)
    assert labels(owner) == ["ham"]
    remove(as_ham)
    assert labels(owner) == [""]
    remove(unsorted)
    assert labels(owner) == []


def test_the_lesson_of_deleted_mail_goes_with_the_last_import_that_brought_it(owner):
    first, second = imported(owner, [0], "spam"), imported(owner, [0], "spam")
    delete_messages(owner, owner.messages.all())
    remove(first)
    assert Lesson.objects.get().label == "spam"
    remove(second)
    assert not Lesson.objects.exists()


def test_a_correction_of_imported_mail_stays_left_out_once_the_mail_is_deleted(owner):
    train(owner)
    message = imported(owner, [0]).messages.get()
    correcting.label(owner, [message.pk], "spam", Door.API)
    delete_messages(owner, [message.pk])
    assert sum(Statistics(7).spam_let_through) == 1
    assert sum(Statistics(7, with_imports=False).spam_let_through) == 0
    assert set(Feedback.objects.values_list("kind", "door")) == {("import", "import"), ("correction", "api")}


def test_a_label_that_was_undone_does_not_come_back_when_another_import_is_removed(owner):
    as_ham, as_spam = imported(owner, [0], "ham"), imported(owner, [0], "spam")
    undo(as_spam.actions.get(), Door.WEB)
    remove(as_ham)
    assert labels(owner) == [""]


def test_undo_does_not_bring_back_the_label_of_a_removed_import(owner):
    message, mail_import = deliver(owner, ham_mail()), imported(owner, [0], "spam")
    action = correcting.label(owner, [message.pk], "ham", Door.WEB)
    remove(mail_import)
    undo(action, Door.WEB)
    learn_all(owner.pk)
    assert labels(owner) == [""] and owner.messages.get().place == "unsure"


def test_deleted_mail_that_an_import_brought_back_goes_with_it_and_keeps_its_lesson(owner):
    correcting.label(owner, [deliver(owner, ham_mail()).pk], "spam", Door.WEB)
    delete_messages(owner, owner.messages.all())
    mail_import = imported(owner, [0])
    assert removing.removal_of(mail_import) == removing.Removal(deleted=1, kept=0)
    remove(mail_import)
    assert labels(owner) == [] and Lesson.objects.get().label == "spam"
