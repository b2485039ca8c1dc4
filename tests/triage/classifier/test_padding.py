import pytest

from mailfilter.models import Door
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import read, unpack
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
