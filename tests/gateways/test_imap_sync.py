from datetime import UTC, datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from imapclient import DELETED, FLAGGED, SEEN

from mailfilter.models import Door, Feedback, Place
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import original_bytes
from mailfilter.triage.classifier.senders import load_known, recounting_senders
from mailfilter.triage.classifier.status import model_status
from mailfilter.triage.core import jobs
from mailfilter.triage.core.jobs import finish
from mailfilter.triage.mailbox import correcting, folders, undoing
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.mailbox.senders import act_on_sender
from mailfilter.triage.mailbox.snoozing import WAKING, snooze
from mailfilter.triage.operations import tidying
from mailfilter.triage.sync import mail_accounts, outgoing, remote_folders
from tests.support.counts import assert_counts_equal_lessons
from tests.support.faults import break_stage, poisoned
from tests.support.large_mail import large_reads
from tests.support.mail import HAM_WORDS, deliver, ham_mail, make_mail, spam_mail

ODD = make_mail("Odd", "Zirconium amulets", "druid@amulets.example")
PHISH_SUBJECT = "Urgent: your account has been suspended"
PHISH = make_mail(
    PHISH_SUBJECT,
    "Dear customer,\nWe detected unusual activity. Verify your password within 24 hours,\n"
    "or your account will be closed. Click here:\nhttp://secure-login.example/verify",
    "Bank Security <alert@xk3q9z.example>",
)


def newest(owner):
    return owner.messages.latest("pk")


def corrections():
    return list(
        Feedback.objects.filter(kind="correction", door=Door.IMAP, classifier__kind="spam")
        .order_by("pk")
        .values_list("label", flat=True)
    )


def test_the_first_sync_learns_from_junk_and_the_inbox_and_reads_nothing(owner, mailbox, account):
    status = model_status(owner)
    assert (status.spam_labels, status.ham_labels) == (6, 6)
    assert not any(SEEN in flags for _, flags in mailbox.messages("INBOX").values())
    assert "secret" not in account.encrypted_password


def test_not_spam_on_mail_of_the_first_sync_makes_its_sender_known_until_undone(owner, account, client):
    message = owner.messages.filter(label="ham").first()

    def vouches():
        learn_all(owner.pk)
        assert_counts_equal_lessons(owner)
        return message.from_address in message.lessons.get(classifier__kind="spam").facts

    def is_offered():
        page = client.get(reverse("message", args=[message.pk])).text
        in_row = f'ham quiet small" aria-describedby="subject-{message.pk}">' in page
        assert in_row == ('(n)" disabled' not in page)
        return in_row

    client.force_login(owner)
    assert is_offered() and not vouches()
    action = correcting.label(owner, [message.pk], "ham", Door.WEB)
    assert vouches() and not is_offered() and not correcting.label(owner, [message.pk], "ham", Door.WEB)
    undoing.undo(action, Door.WEB)
    assert is_offered() and not vouches()


@pytest.mark.django_db(transaction=True)
def test_large_mail_is_read_whole_and_under_the_lock(owner, mailbox, account, sync):
    raw = make_mail("Large").replace(b"\n", b"\r\n") + (b"x" * 70 + b"\r\n") * 31_000
    mailbox.deliver(raw)
    mailbox.deliver(ODD)
    with large_reads("mailfilter.gateways.imap.fetching.read") as were_locked:
        assert not sync(account)
    assert were_locked == [True] and newest(owner).subject == "Odd"
    assert original_bytes(owner.messages.get(subject="Large")).endswith(raw)


def test_spam_in_the_inbox_at_the_first_sync_waits_for_the_user(owner, mailbox, connect, sync, starter):
    mailbox.deliver(PHISH)
    account = connect(mailbox)
    assert not sync(account) and not sync(account)
    phish = owner.messages.get(label="")
    assert (phish.subject, phish.place, mailbox.folders_with(PHISH)) == (PHISH_SUBJECT, "unsure", ["INBOX"])
    assert deliver(owner, PHISH.replace(b"24 hours", b"48 hours")).verdict == "spam"
    correcting.label(owner, [phish.pk], "spam", Door.WEB)
    assert not sync(account) and mailbox.folders_with(PHISH) == ["Junk"]


def test_the_first_sync_makes_nobody_known_even_after_a_recount(owner, account):
    finish(recounting_senders(owner.classifiers.get(kind="spam")))
    assert not load_known(owner.pk)["address:colleague@office.example"]
    correcting.label(owner, [deliver(owner, ham_mail(9)).pk], "ham", Door.WEB)
    learn_all(owner.pk)
    assert load_known(owner.pk)["address:colleague@office.example"] == {"good": 1}


def test_it_only_watches_until_moving_is_turned_on(owner, dovecot, connect, sync, client):
    mailbox = dovecot.new_mailbox("迷惑メール")
    account = connect(mailbox, junk="迷惑メール", is_moving=False)
    sync(account)
    mailbox.deliver(spam_mail())
    mailbox.deliver(ham_mail())
    sync(account)
    assert [copy.message.verdict for copy in outgoing.pending_moves(account)] == ["spam"]
    assert mailbox.folders_with(spam_mail()) == ["INBOX"]
    client.force_login(owner)
    assert "From “INBOX” to “迷惑メール”" in client.get(f"/settings/accounts/{account.pk}/").text

    mail_accounts.set_moving(account, True)
    assert not sync(account)
    assert (mailbox.folders_with(spam_mail()), mailbox.folders_with(ham_mail())) == (
        ["迷惑メール"],
        ["INBOX"],
    )
    assert corrections() == [] and not outgoing.has_pending(account)


@pytest.mark.parametrize(
    ("path", "said", "place"),
    [
        (["Junk"], ["spam"], "spam"),
        (["Junk", "INBOX"], ["spam", "ham"], "inbox"),
        (["Junk", "仕事"], ["spam", "ham"], "archive"),
        (["Junk", "Trash"], ["spam"], "trash"),
        (["Trash"], [], "trash"),
    ],
)
def test_moves_in_a_mail_program_are_corrections_and_stay(owner, mailbox, account, sync, path, said, place):
    mailbox.deliver(ODD)
    sync(account)
    for source, target in zip(["INBOX", *path], path, strict=False):
        mailbox.move(ODD, source, target)
        assert not sync(account)
    assert (corrections(), newest(owner).place, mailbox.folders_with(ODD)) == (said, place, path[-1:])
    assert owner.messages.count() == 13


def test_taking_back_our_own_move_is_a_correction(owner, mailbox, account, sync):
    mailbox.deliver(spam_mail())
    sync(account)
    mailbox.move(spam_mail(), "Junk", "INBOX")
    sync(account)
    assert (corrections(), mailbox.folders_with(spam_mail())) == (["ham"], ["INBOX"])


def test_what_the_providers_filter_junks_is_no_label_but_old_mail_moved_there_is(
    owner, mailbox, account, sync
):
    mailbox.deliver(ham_mail(), "Junk")
    sync(account)
    assert (newest(owner).place, corrections(), mailbox.folders_with(ham_mail())) == ("spam", [], ["Junk"])
    mailbox.deliver(ODD, "Junk", at=datetime(2020, 1, 1, tzinfo=UTC))
    sync(account)
    assert corrections() == ["spam"]


def test_labels_moves_and_reading_here_reach_the_server(owner, mailbox, account, sync):
    mailbox.deliver(ODD)
    sync(account)
    ids = [newest(owner).pk]
    correcting.mark_read(owner, ids)
    for target, there in (
        (Place.SPAM, "Junk"),
        (folders.create_folder(owner, "家族"), "家族"),
        (Place.ARCHIVE, "Archive"),
    ):
        correcting.move(owner, ids, target, Door.WEB)
        assert not sync(account)
        assert mailbox.folders_with(ODD) == [there]
    assert [SEEN in flags for _, flags in mailbox.messages("Archive").values()] == [True]
    assert corrections() == []


def test_reading_in_a_mail_program_shows_here(owner, mailbox, account, sync):
    mailbox.client.add_flags(mailbox.select(ham_mail(1000), "INBOX"), [SEEN])
    sync(account)
    assert owner.messages.filter(is_read=True).count() == 1


def test_stars_and_flags_keep_in_step_through_a_snooze(owner, mailbox, account, sync):
    def is_flagged(folder):
        return [FLAGGED in flags for raw, flags in mailbox.messages(folder).values() if b"Starry" in raw]

    mailbox.deliver(raw := make_mail("Starry"))
    mailbox.client.add_flags(mailbox.select(raw, "INBOX"), [FLAGGED])
    sync(account)
    ids = [owner.messages.get(is_starred=True, subject="Starry").pk]
    mailbox.client.remove_flags(mailbox.select(raw, "INBOX"), [FLAGGED])
    sync(account)
    assert not owner.messages.filter(is_starred=True)

    correcting.set_starred(owner.pk, ids, True)
    snooze(owner, ids, timezone.now() + timedelta(days=1), Door.WEB)
    assert not sync(account) and not sync(account)
    assert is_flagged("Archive") == [True] and owner.messages.get(is_starred=True).snoozed_until
    correcting.set_starred(owner.pk, ids, False)
    owner.messages.filter(pk__in=ids).update(snoozed_until=timezone.now())
    jobs.run(WAKING, owner.pk)
    assert not sync(account)
    assert (is_flagged("Archive"), is_flagged("INBOX"), corrections()) == ([], [False], [])


def test_a_mapped_folder_is_learned_from_and_followed(owner, mailbox, connect, sync):
    mailbox.deliver(ODD, "仕事")
    account = connect(mailbox)
    sync(account)
    work = folders.create_folder(owner, "Work")
    remote_folders.map_folder(account.remote_folders.get(name="仕事"), work)
    sync(account)
    mailbox.move(ham_mail(1000), "INBOX", "仕事")
    assert not sync(account)
    assert owner.classifiers.get(kind="folder").examples == {work.label: 2}


def test_a_rule_files_on_the_server_and_that_teaches_nothing(owner, mailbox, account, sync):
    work = folders.create_folder(owner, "Work")
    remote_folders.map_folder(account.remote_folders.get(name="仕事"), work)
    add_rule(owner, "file", "domain", "amulets.example", work)
    sync(account)
    mailbox.deliver(ODD)
    assert not sync(account) and not sync(account)
    assert (mailbox.folders_with(ODD), newest(owner).folder) == (["仕事"], work)
    assert not newest(owner).feedback.exists()


@pytest.mark.parametrize(
    ("operation", "there", "later_there"),
    [("file", "Work", "Work"), ("archive", "Archive", "INBOX"), ("block", "Trash", "Junk")],
)
def test_an_action_on_a_sender_and_its_undo_reach_the_server_and_teach_nothing(
    owner, mailbox, account, sync, operation, there, later_there
):
    first, later = (make_mail(subject, " ".join(HAM_WORDS), "news@shop.example") for subject in ("A", "B"))
    mailbox.deliver(first)
    sync(account)
    taught = Feedback.objects.count()
    folder = folders.create_folder(owner, "Work") if operation == "file" else None
    action = act_on_sender(owner, "address", "news@shop.example", operation, Door.WEB, folder)
    mailbox.deliver(later)
    assert not sync(account) and not sync(account)
    assert (mailbox.folders_with(first), mailbox.folders_with(later)) == ([there], [later_there])
    undoing.undo(action, Door.WEB)
    assert not sync(account) and not sync(account)
    assert (mailbox.folders_with(first), Feedback.objects.count()) == (["INBOX"], taught)


def test_our_clean_up_deletes_nothing_on_the_server(owner, mailbox, account, sync):
    mailbox.client.add_flags(mailbox.select(ham_mail(1000), "INBOX"), [DELETED])
    owner.messages.update(moved_at=timezone.now() - timedelta(days=99))
    tidying.tidy()
    mailbox.deliver(spam_mail())
    assert not sync(account)
    assert (len(mailbox.messages("Junk")), len(mailbox.messages("INBOX")), owner.messages.count()) == (
        7,
        6,
        7,
    )


def test_a_copy_whose_original_is_deleted_later_was_a_move(owner, mailbox, account, sync):
    mailbox.deliver(ODD)
    mailbox.client.copy(mailbox.select(ODD, "INBOX"), "仕事")
    sync(account)
    mailbox.client.add_flags(mailbox.select(ODD, "INBOX"), [DELETED])
    assert not sync(account)
    assert (newest(owner).place, corrections(), outgoing.has_pending(account)) == ("archive", [], False)


def test_a_fault_in_reading_one_message_does_not_stop_the_sync(owner, mailbox, account, sync, monkeypatch):
    break_stage(monkeypatch)
    mailbox.deliver(poisoned(ham_mail(1)))
    mailbox.deliver(ham_mail(2))
    assert not sync(account)
    fetched = owner.messages.filter(label="").order_by("pk")
    assert list(fetched.values_list("place", "partly_read")) == [("unsure", True), ("inbox", False)]
