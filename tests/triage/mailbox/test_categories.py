import io
import math

import pytest

from mailfilter.gateways.spamd.reports import Report
from mailfilter.mail.mailboxes import messages_in_file
from mailfilter.models import Door, Lesson, Message
from mailfilter.triage.classifier.auditing import discrepancies
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.rebuilding import request_rebuild
from mailfilter.triage.classifier.resetting import reset_model
from mailfilter.triage.mailbox import correcting, rules
from mailfilter.triage.mailbox.searching import search
from mailfilter.triage.mailbox.senders import always_categorise
from mailfilter.triage.mailbox.undoing import undo, withdraw
from mailfilter.triage.transfer.importing import begin_import, import_messages
from mailfilter.triage.transfer.takeout import takeout
from mailfilter.triage.transfer.takeout_restoring import mail_in_file
from tests.support.categories import LETTER, MAIL, offer, post
from tests.support.mail import deliver, make_mail
from tests.support.worker import run_worker


def categories(*messages):
    return [Message.objects.get(pk=one.pk).category for one in messages]


def import_file(owner, content, name):
    mail_import = begin_import(owner, [name])
    import_messages(mail_import, mail_in_file(mail_import, io.BytesIO(content), name, restore=True))


def from_gmail(raw, labels):
    return b"From 1@xxx Mon Jan 05 10:00:00 +0000 2026\nX-GM-THRID: 1\nX-Gmail-Labels: %b\n%b\n" % (
        labels.encode(),
        raw,
    )


def test_mail_is_sorted_with_no_labels(owner):
    assert [deliver(owner, raw).category for _, raw in MAIL] == [category for category, _ in MAIL]
    assert search(owner, "category:lists").count() == 1


def test_the_next_server_is_told_the_category(owner):
    assert ("X-Mailfilter-Category", "newsletters") in Report.of(classify(owner, offer())).fields()


def test_a_correction_moves_the_senders_mail_and_undo_takes_all_of_it_back(owner):
    first, second, letter = (deliver(owner, raw) for raw in (offer(1), offer(2), LETTER))
    action = correcting.categorise(owner, [first.pk], "updates", Door.WEB)
    assert categories(first) == ["updates"]
    run_worker()
    assert categories(second, deliver(owner, offer(3)), letter) == ["updates", "updates", "people"]
    assert not Message.objects.exclude(label="", place="unsure").exists()

    explanation = explain(second).category_choice.explanation
    terms = explanation.contributions
    assert explanation.log_odds == pytest.approx(explanation.prior + math.fsum(t.contribution for t in terms))
    assert (terms[0].token, terms[0].starter) == ("from:news@shop.example", 0)

    undo(action, Door.WEB)
    assert categories(first) == ["newsletters"]
    run_worker()
    assert categories(first, second) == ["newsletters"] * 2
    assert not Lesson.objects.exists()


def test_a_category_and_a_label_are_undone_apart(owner):
    message = deliver(owner, offer())
    labelling = correcting.label(owner, [message.pk], "ham", Door.WEB)
    sorting = correcting.categorise(owner, [message.pk], "people", Door.WEB)
    undo(labelling, Door.WEB)
    message.refresh_from_db()
    assert (message.label, message.category) == ("", "people")
    correcting.move(owner, [message.pk], "archive", Door.WEB)
    undo(sorting, Door.WEB)
    message.refresh_from_db()
    assert (message.place, message.category) == ("archive", "newsletters")


def test_correcting_a_post_does_not_bury_its_authors_own_letters(owner):
    correcting.categorise(owner, [deliver(owner, post(1)).pk], "newsletters", Door.WEB)
    run_worker()
    assert categories(deliver(owner, post(2, "bo@home.example")), deliver(owner, LETTER)) == [
        "newsletters",
        "people",
    ]


def test_always_for_a_sender_stands_beside_other_rules_and_is_undone(owner):
    message = deliver(owner, offer(1))
    rules.add_rule(owner, "allow", "address", "news@shop.example")
    action = always_categorise(owner, message, "people", Door.WEB)
    run_worker()
    later = deliver(owner, offer(2))
    assert (categories(message, later), later.verdict) == (["people"] * 2, "ham")
    undo(action, Door.WEB)
    run_worker()
    assert categories(message, later) == ["newsletters"] * 2
    assert [rule.effect for rule in owner.rules.all()] == ["allow"]


@pytest.mark.parametrize("take_back", [lambda owner: withdraw(Lesson.objects.get(), Door.WEB), reset_model])
def test_a_lesson_outlasts_a_rebuild_and_can_be_taken_back(owner, take_back):
    message = deliver(owner, offer())
    correcting.categorise(owner, [message.pk], "people", Door.WEB)
    request_rebuild(owner.pk)
    run_worker()
    assert discrepancies(Lesson.objects.get().classifier_id) == []
    take_back(owner)
    run_worker()
    assert categories(message) == ["newsletters"]


def test_the_worker_sorts_what_an_earlier_release_stored(owner):
    messages = [deliver(owner, raw) for _, raw in MAIL]
    Message.objects.update(category="people", needs_category=True)
    run_worker()
    assert categories(*messages) == [category for category, _ in MAIL]


def test_gmails_category_stands_and_teaches_nothing_until_the_user_corrects_the_sender(owner):
    mbox = from_gmail(offer(1), "Inbox,Category Updates") + from_gmail(offer(2), "受信トレイ,カテゴリ: 新着")
    import_file(owner, mbox, "All mail.mbox")
    run_worker()
    first, second = Message.objects.order_by("pk")
    assert categories(first, second) == ["updates"] * 2
    assert not Lesson.objects.filter(classifier__kind="category").exists()
    correcting.categorise(owner, [first.pk], "people", Door.WEB)
    run_worker()
    assert categories(first, second) == ["people"] * 2


def test_a_sender_cannot_write_gmails_category():
    forged = b"Received: by mx.example\n" + make_mail(X_Gmail_Labels="Inbox,Category Personal")
    [found] = messages_in_file(io.BytesIO(forged), "one.eml")
    assert found.gmail_category == ""


def test_a_takeout_brings_categories_back(owner, outsider):
    message = deliver(owner, offer(1))
    correcting.categorise(owner, [message.pk], "updates", Door.WEB)
    always_categorise(owner, deliver(owner, post()), "people", Door.WEB)
    run_worker()
    import_file(outsider, b"".join(takeout(owner)), "takeout.zip")
    run_worker()
    assert {(one.category, one.category_label) for one in outsider.messages.all()} == {
        ("updates", "updates"),
        ("people", ""),
    }
