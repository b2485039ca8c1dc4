import html
import re

import pytest
from django.urls import reverse

from mailfilter.models import Door, Lesson
from mailfilter.triage.classifier import tracing
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting
from tests.support.mail import deliver, make_mail, spam_mail, train


def teach(owner, subject, label="spam"):
    message = deliver(owner, make_mail(subject, "zirconium amulets"))
    correcting.label(owner, [message.pk], label, Door.WEB)
    learn_all(owner.pk)
    return message


def traced(client, token="zirconium", **query):
    return client.get(reverse("word"), {"token": token, **query})


def test_the_weights_over_all_pages_add_up_to_the_counts(signed_in, owner):
    for number in range(13):
        teach(owner, f"Offer {number}", "spam" if number % 2 else "ham")
    first, second = (traced(signed_in, lessons=number).context["word"] for number in (1, 2))
    lessons = [lesson for lesson, _ in first.lessons + second.lessons]
    assert len(set(lessons)) == len(lessons) > 10
    assert {one.label for one in first.counts} == {"spam", "ham"}
    for one in first.counts:
        assert one.count == sum(lesson.weight for lesson in lessons if lesson.label == one.label) > 0


@pytest.mark.parametrize("is_deleted", [False, True])
def test_undoing_a_lesson_takes_its_counts_away(signed_in, owner, is_deleted):
    train(owner)
    message = teach(owner, "Amulets")
    lesson = Lesson.objects.get(message=message)
    if is_deleted:
        message.delete()
    assert ("A deleted message" in traced(signed_in).text) == is_deleted
    signed_in.post(reverse("withdraw-lesson", args=[lesson.pk]))
    learn_all(owner.pk)
    assert [one.count for one in traced(signed_in).context["word"].counts] == [0, 0]


def test_another_user_sees_nothing_of_a_word(client, owner, outsider):
    teach(owner, "Private")
    client.force_login(outsider)
    page = traced(client)
    assert "Private" not in page.text
    assert [one.count for one in page.context["word"].counts] == [0, 0]


@pytest.mark.parametrize("query", [{"token": ""}, {"token": "a" * 101}, {"token": "a\0"}, {"kind": "other"}])
def test_what_cannot_be_a_word_is_refused(signed_in, query):
    assert traced(signed_in, **query).status_code == 400


def test_leaving_words_out_changes_the_chart_and_not_the_verdict(signed_in, owner):
    train(owner)
    message, words = deliver(owner, spam_mail()), ["prize", "winner"]
    page = signed_in.get(reverse("message", args=[message.pk]), {"without": words})
    supposed, real = explain(message, words), explain(message)
    assert float(page.context["waterfall"].total.figure) == round(supposed.log_odds, 2)
    assert page.context["explained"] == real != supposed
    assert '<span class="silenced" data-token="prize">' in page.text
    assert "without" not in page.context["request"].GET


def test_an_ignored_word_can_still_be_opened_and_restored(signed_in, owner):
    train(owner)
    tracing.set_ignored(owner, "prize", True)
    page = signed_in.get(reverse("message", args=[deliver(owner, spam_mail()).pk]), {"word": "prize"})
    assert '<span class="silenced" data-token="prize">' in page.text
    assert "Stop ignoring this word" in page.text


def test_every_contribution_can_be_listed(signed_in, owner):
    train(owner)
    message = deliver(owner, spam_mail())
    page = signed_in.get(reverse("message", args=[message.pk]), {"clues": "all"}).text
    listed = re.findall(r'<a href="[^"]*" data-token="([^"]+)"', page)
    having_a_say = [one.token for one in explain(message).explanation.contributions if one.contribution]
    assert sorted(map(html.unescape, listed)) == sorted(having_a_say)
    assert len(having_a_say) > 10
