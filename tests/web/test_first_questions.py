import re

import pytest

from mailfilter.models import Door, Message
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from tests.support.mail import make_mail

pytestmark = pytest.mark.usefixtures("starter")


@pytest.fixture
def imported(owner):
    senders = ["often@a.example"] * 8 + [f"once{number}@b.example" for number in range(14)]
    mails = [make_mail(f"<b>{number}", "Text.", sender) for number, sender in enumerate(senders)]
    receive_all(owner, [Arrival(read(raw)) for raw in mails], Door.IMPORT)
    owner.messages.update(log_odds=1, verdict="unsure", place="unsure")
    owner.messages.filter(from_address="once0@b.example").update(log_odds=9, verdict="spam", place="spam")


def asked(client):
    return client.get("/start/").context["found"].questions


def test_ten_answers_by_sender_end_in_a_ready_filter(signed_in, owner, imported):
    assert 'id="first-questions"' in signed_in.get("/inbox/").text
    questions = asked(signed_in)
    assert [one.count for one in questions] == [8, *[1] * 9]
    assert "once0@b.example" not in [one.newest[0].from_address for one in questions]
    assert "<b>" not in signed_in.get("/start/").text
    for one in questions:
        signed_in.post(f"/start/{one.newest[0].pk}/", {"label": "ham", "next": "/start/"})
    assert owner.messages.filter(label="ham").count() == 17
    assert "The filter is ready" in signed_in.get("/start/").text
    assert len(signed_in.get("/start/?more").context["found"].questions) == 4
    assert 'id="first-questions"' not in signed_in.get("/inbox/").text


def test_the_figures_match_the_lists_and_name_the_spam_that_waits_in_unsure(signed_in, owner, imported):
    owner.messages.filter(from_address="often@a.example").update(log_odds=9, verdict="spam")
    owner.messages.filter(from_address="once1@b.example").update(place="archive")
    page = signed_in.get("/start/").text
    figures = dict(re.findall(r"<dt>(.*?)</dt><dd>(.*?)</dd>", page))
    assert figures == {"Inbox": "0", "Unsure": "20", "Spam": "1", "Other folders": "1"}
    assert "8 messages in Unsure look like spam." in page
    assert "Questions left: 10." in page


@pytest.mark.parametrize(
    "sign",
    [
        {"failed_dmarc": True},
        {"log_odds": 9},
        {"checks": [["unsigned", 1.0, "a.example", ""]]},
        {"checks": [["disguised_program", 6.0, "bill.pdf.exe", ""]]},
    ],
)
def test_an_answer_does_not_cover_a_forgery_of_the_sender(signed_in, owner, imported, sign):
    forged = owner.messages.filter(from_address="often@a.example").first()
    Message.objects.filter(pk=forged.pk).update(**sign)
    signed_in.post(f"/start/{asked(signed_in)[0].newest[0].pk}/", {"label": "ham"})
    assert owner.messages.filter(label="ham").count() == 7


def test_the_threshold_preview_sorts_unlabelled_mail(signed_in, imported):
    effects = [effect for _choice, effect in signed_in.get("/settings/").context["choices"]]
    assert [(one.unlabelled_called_spam, one.unlabelled_unsure) for one in effects] == [(1, 21)] * 4
