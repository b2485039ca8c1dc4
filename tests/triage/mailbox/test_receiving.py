import pytest

from mailfilter.mail.errors import NotMail
from mailfilter.models import Door, Message
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import original_bytes
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.receiving import receive
from tests.support.mail import deliver, ham_mail, spam_mail, train


def test_everything_is_unsure_until_five_of_each_are_labelled(owner):
    train(owner, each=4)
    early = deliver(owner, spam_mail(1))
    train(owner, each=5)
    later = deliver(owner, spam_mail(2))
    assert (early.verdict, early.place) == ("unsure", "unsure")
    assert (later.verdict, later.place) == ("spam", "spam")
    assert deliver(owner, ham_mail()).place == "inbox"


def test_the_same_bytes_are_stored_once_for_each_user(owner, outsider):
    first, again = receive(owner, ham_mail(), Door.API), receive(owner, ham_mail(), Door.LMTP)
    assert (first.is_new, again.is_new, again.message) == (True, False, first.message)
    assert receive(outsider, ham_mail(), Door.API).is_new
    assert original_bytes(first.message) == ham_mail()


def test_what_is_not_mail_stores_nothing(owner):
    with pytest.raises(NotMail):
        receive(owner, b"", Door.API)
    assert not Message.objects.exists()


def test_one_users_labels_do_not_touch_anothers_verdicts(owner, outsider):
    train(owner)
    untaught = classify(outsider, spam_mail())
    assert (untaught.verdict, untaught.log_odds) == ("unsure", 0.0)


def test_arrival_classify_and_explanation_give_one_score(owner):
    train(owner)
    message = deliver(owner, spam_mail())
    assert classify(owner, spam_mail()).log_odds == pytest.approx(message.log_odds, abs=1e-9)
    assert explain(message).explanation.log_odds == pytest.approx(message.log_odds, abs=1e-9)


def test_scoring_reads_the_counts_in_one_query(owner, django_assert_max_num_queries):
    train(owner)
    with django_assert_max_num_queries(3) as captured:
        classify(owner, spam_mail())
    assert sum("tokencount" in query["sql"] for query in captured) == 1
    assert sum("sendercount" in query["sql"] for query in captured) == 1


def test_a_deleted_message_that_comes_again_has_its_label_and_lesson(owner):
    delete_messages(owner, [train(owner)[0].pk])
    message = deliver(owner, spam_mail(1000))
    assert (message.label, message.lessons.count()) == ("spam", 1)


def test_reading_a_message_in_a_mail_program_does_not_make_it_another(owner):
    message = deliver(owner, b"X-Mozilla-Status: 0000\n" + ham_mail())
    assert deliver(owner, b"X-Mozilla-Status: 0001\nStatus: RO\n" + ham_mail()) == message
    assert deliver(owner, ham_mail() + b"Status: RO\n") != message


def test_classify_follows_a_correction_at_once(owner):
    message = train(owner)[0]
    before = classify(owner, spam_mail()).log_odds
    correcting.label(owner, [message.pk], "ham", Door.WEB)
    learn_all(owner.pk)
    assert classify(owner, spam_mail()).log_odds == pytest.approx(
        deliver(owner, spam_mail()).log_odds, abs=1e-9
    )
    assert classify(owner, spam_mail()).log_odds < before


def test_a_date_in_a_zone_that_no_place_has_is_stored(owner):
    deliver(owner, b"Date: Mon, 22 Jul 2002 17:27:55 -1900\n" + ham_mail())
    assert owner.messages.get().date.isoformat() == "2002-07-23T12:27:55+00:00"
