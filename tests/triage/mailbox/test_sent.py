from io import BytesIO

import pytest
from django.urls import reverse

from mailfilter.mail.mailboxes import messages_in_file
from mailfilter.models import Door, Feedback, Lesson, Message, Place, Source, Tally
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.core import jobs
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.triage.mailbox.searching import search
from mailfilter.triage.mailbox.threads import THREADING
from mailfilter.triage.mailbox.undoing import undo
from mailfilter.triage.transfer.importing import begin_import, import_messages
from mailfilter.triage.transfer.removing import remove_import
from tests.support.counts import assert_counts_equal_lessons
from tests.support.mail import answer, deliver, make_mail, question

TAKEOUT = b"X-GM-THRID: 1\nX-Gmail-Labels: %b\n"


def found_in(name, *raws):
    mbox = b"".join(b"From x Mon Apr  6 10:00:00 2026\n%b\n" % raw for raw in raws)
    return list(messages_in_file(BytesIO(mbox), name))


def bring(owner, name, *raws, **options):
    mail_import = begin_import(owner, [name], **options)
    import_messages(mail_import, found_in(name, *raws))
    return mail_import


def state(owner):
    return owner.messages.values_list("place", "is_sent").get()


def label_of_question(owner):
    learn_all(owner.pk)
    label = owner.messages.get(message_id="q0@example.com").label
    assert list(Lesson.objects.values_list("label", flat=True)) == ([label] if label else [])
    return label


@pytest.mark.parametrize("by_folder", [False, True])
@pytest.mark.parametrize(
    ("name", "top"), [("Sent", b""), ("送信済み.mbox", b""), ("All mail", TAKEOUT % b"Sent")]
)
def test_sent_mail_is_read_placed_and_not_counted(owner, name, top, by_folder):
    bring(owner, name, top + answer(), label_by_folder=by_folder)
    [message] = search(owner, "in:sent")
    assert (message.is_sent, message.is_read, message.is_placed, message.label) == (True, True, True, "")
    assert not Tally.objects.exists()


@pytest.mark.parametrize(
    ("name", "top", "label"),
    [
        ("Sent", b"", "ham"),
        ("Drafts", b"", ""),
        ("Inbox", TAKEOUT % b"Sent", ""),
        ("Work", b"Received: from elsewhere\n" + TAKEOUT % b"Sent", ""),
        ("All mail", TAKEOUT % b"Inbox" + b"X-Gmail-Labels: Sent\n", ""),
        ("All mail", TAKEOUT % b"Sent,Inbox", ""),
    ],
)
def test_nothing_else_makes_mail_sent(owner, name, top, label):
    bring(owner, name, top + answer(), label=label)
    assert not owner.messages.get().is_sent


def test_delivered_mail_cannot_call_itself_sent(owner):
    assert not deliver(owner, TAKEOUT % b"Sent" + answer()).is_sent


@pytest.mark.parametrize(
    "names", [("Sent", "Inbox"), ("Inbox", "Sent"), ("Sent", "All Mail"), ("All Mail", "Sent")]
)
@pytest.mark.parametrize("is_one_import", [False, True])
def test_mail_to_oneself_is_received_in_either_order(owner, names, is_one_import):
    raw = answer(to="me@example.org")
    if is_one_import:
        import_messages(begin_import(owner, names), [one for name in names for one in found_in(name, raw)])
    else:
        for name in names:
            bring(owner, name, raw)
    assert state(owner) == (Place.UNSURE, False)
    assert Tally.objects.get().count == 1


def test_mail_that_1_0_0_imported_moves_to_sent_and_back_with_the_removal(owner):
    bring(owner, "mail", answer())
    Source.objects.update(direction="")
    sent = bring(owner, "Sent", answer())
    again = bring(owner, "All Mail", answer())
    assert state(owner) == (Place.SENT, True)
    remove_import(again)
    assert state(owner) == (Place.SENT, True)
    remove_import(sent)
    assert state(owner) == (Place.UNSURE, False)


def test_it_takes_no_label_and_always_returns_to_sent(owner):
    bring(owner, "Sent", answer())
    mail = owner.messages.all()
    assert correcting.label(owner, mail, "spam", Door.WEB) is None
    for place in (Place.TRASH, Place.ARCHIVE):
        correcting.move(owner, mail, place, Door.WEB)
        assert state(owner) == (place, True)
        correcting.restore(owner, mail, Door.WEB)
        assert state(owner) == (Place.SENT, True)
    folder = folders.create_folder(owner, "Work")
    correcting.move(owner, mail, folder, Door.WEB)
    folders.delete_folder(folder)
    assert state(owner) == (Place.SENT, True)
    assert not Feedback.objects.exists()
    with pytest.raises(Refused):
        correcting.move(owner, [deliver(owner, question()).pk], Place.SENT, Door.WEB)


@pytest.mark.parametrize("order", [1, -1])
def test_an_answer_labels_the_original_until_its_import_is_removed(owner, order):
    imports = {
        name: bring(owner, name, raw) for name, raw in [("Inbox", question()), ("Sent", answer())][::order]
    }
    assert label_of_question(owner) == "ham"
    assert Feedback.objects.get().kind == "answer"
    remove_import(imports["Sent"])
    assert label_of_question(owner) == ""
    assert state(owner) == (Place.UNSURE, False)
    bring(owner, "Sent", answer())
    assert label_of_question(owner) == "ham"


def test_the_label_stays_while_anything_else_gives_it(owner):
    deliver(owner, question())
    first, second = bring(owner, "Sent", answer()), bring(owner, "Sent", answer())
    remove_import(first)
    assert label_of_question(owner) == "ham"
    bring(owner, "Inbox", question(), label="ham")
    remove_import(second)
    assert label_of_question(owner) == "ham"
    assert_counts_equal_lessons(owner)


@pytest.mark.parametrize(
    ("raw", "label"),
    [
        (answer(to="Desk@example.com"), "ham"),
        (answer(Auto_Submitted="no"), "ham"),
        (answer(to="friend@example.net"), ""),
        (answer(Auto_Submitted="auto-replied"), ""),
        (answer(X_Autoreply="yes"), ""),
        (answer(1), ""),
    ],
)
def test_only_a_persons_reply_to_the_sender_is_an_answer(owner, raw, label):
    deliver(owner, question(Reply_To="Desk <desk@example.com>"))
    bring(owner, "Sent", raw)
    assert label_of_question(owner) == label


def test_an_answer_overrules_no_label_and_no_undo(owner, outsider):
    bring(owner, "Junk", question(1), label="spam")
    correcting.label(owner, [deliver(owner, question(2)).pk], "spam", Door.WEB)
    deliver(owner, question(3))
    others = deliver(outsider, question(3))
    bring(owner, "Sent", answer(1), answer(2), answer(3))
    undo(owner.actions.get(kind="answer", message_count=1), Door.WEB)
    bring(owner, "Sent", answer(3, X_Mailer="again"))
    assert not owner.messages.filter(label="ham").exists()
    assert not others.feedback.exists()


def test_mail_that_borrows_an_answered_id_gets_no_label(owner):
    bring(owner, "Sent", answer())
    assert not deliver(owner, question()).feedback.exists()
    bring(owner, "Inbox", question(X_Mailer="forger"))
    assert not Feedback.objects.exists()


def test_old_mail_is_threaded_by_a_job_and_then_found_answered(owner):
    deliver(owner, question(References="<root@x> <next@x>", Reply_To="A <a@x.example>"))
    Message.objects.update(message_id="", conversation="", reply_to="", needs_threading=True)
    bring(owner, "Sent", answer())
    jobs.run(THREADING, owner.pk)
    assert label_of_question(owner) == "ham"
    threads = owner.messages.order_by("pk").values_list("conversation", "reply_to")
    assert list(threads) == [("root@x", "a@x.example"), ("q0@example.com", "")]
    assert not THREADING.subjects().exists()


def test_a_long_id_is_bounded(owner):
    message = deliver(owner, b"Message-ID: <%b@x>\n" % (b"a" * 900) + make_mail())
    assert message.conversation == message.message_id
    assert len(message.message_id) == 64


def test_the_pages_show_the_recipient_and_no_verdict(owner, client):
    client.force_login(owner)
    deliver(owner, question())
    assert 'href="/sent/"' not in client.get("/inbox/").text
    bring(owner, "Sent", answer())
    assert 'href="/sent/"' in client.get("/inbox/").text
    page = client.get(reverse("message", args=[owner.messages.get(is_sent=True).pk])).text
    assert "To: <bdi>Sender</bdi>" in page
    assert "Verdict" not in page
    assert 'value="spam"' not in page
    assert "You answered 1 message" in client.get(reverse("history")).text
