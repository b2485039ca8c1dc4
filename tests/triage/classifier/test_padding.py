import pytest

from mailfilter.models import Door
from mailfilter.triage.classifier.breakdown.grouping import group
from mailfilter.triage.classifier.breakdown.summary import summarise
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import open_message, read, unpack
from mailfilter.triage.classifier.second_look import second_look
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from tests.support.mail import SPAM_WORDS, deliver, make_mail, train

PADDING = [f"topic{number}x" for number in range(300)]


@pytest.fixture
def padded(owner):
    receive_all(owner, [Arrival(read(make_mail("Notes", " ".join(PADDING))), "ham")], Door.IMPORT)
    train(owner)
    return make_mail("Notice", " ".join(PADDING * 6 + SPAM_WORDS), "Lottery <win@lottery.example>")


def test_spam_after_1800_good_words_gets_one_score_at_every_door(client, owner, padded):
    message = deliver(owner, padded)
    explained = explain(message)
    assert message.verdict == "spam" and explained.by_passage
    assert "one passage (“" in summarise(explained, group(explained.explanation, open_message(message)))
    for score in (explained.explanation.log_odds, classify(owner, padded).log_odds):
        assert score == pytest.approx(message.log_odds)
    client.force_login(owner)
    assert "taken for padding" in client.get(f"/messages/{message.pk}/").text


def test_marking_it_teaches_none_of_the_padding(owner, padded):
    message = deliver(owner, padded)
    correcting.label(owner, [message.pk], "spam", Door.WEB)
    learn_all(owner.pk)
    taught = set(unpack(message.lessons.get().tokens))
    assert "casino" in taught and not taught & set(PADDING)


def test_second_look_finds_it_among_good_labels(owner, padded):
    message = deliver(owner, padded)
    correcting.label(owner, [message.pk], "ham", Door.WEB)
    learn_all(owner.pk)
    disputes = {one.message.pk: one.log_odds_against for one in second_look(owner).disputes}
    assert disputes[message.pk] == pytest.approx(message.log_odds)


def test_what_if_takes_words_out_of_the_passage(owner, padded):
    message = deliver(owner, padded)
    assert explain(message, SPAM_WORDS).log_odds < message.log_odds - 2


def test_the_reader_tints_what_was_scored_and_not_a_decoy(client, owner):
    train(owner)
    raw = (
        "Subject: Notice\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\nharmless decoy\n"
        f"--b\nContent-Type: text/html\n\n<p>{' '.join(SPAM_WORDS * 2)}</p><p hidden>unseen</p>\n--b--\n"
    )
    client.force_login(owner)
    page = client.get(f"/messages/{deliver(owner, raw.encode()).pk}/?view=text")
    pieces = page.context["text"].pieces
    assert any(one.text == "casino" and one.strength for one in pieces)
    assert not any("decoy" in one.text or "unseen" in one.text for one in pieces)
    assert "the text that was scored" in page.text


def test_one_not_spam_rescues_a_newsletter_with_a_spam_like_passage_and_the_next_one(owner, padded):
    pitch = [f"offer{number}x" for number in range(30)]
    receive_all(
        owner, [Arrival(read(make_mail("Offer", " ".join(pitch), "a@ads.example")), "spam")], Door.IMPORT
    )
    first, second = (
        make_mail(subject, " ".join(PADDING + pitch), "Weekly <news@weekly.example>")
        for subject in ("Issue one", "Issue two")
    )
    message = deliver(owner, first)
    assert message.verdict == "spam"
    correcting.label(owner, [message.pk], "ham", Door.WEB)
    learn_all(owner.pk)
    assert explain(message).verdict == classify(owner, second).verdict == "ham"
