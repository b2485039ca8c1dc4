import pytest
from django.urls import reverse

from mailfilter import policy
from mailfilter.models import Door, Feedback, Lesson
from mailfilter.triage.classifier import second_look
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import unpack
from mailfilter.triage.mailbox import correcting
from tests.support.mail import deliver, spam_mail, train


@pytest.fixture
def mistake(owner):
    train(owner, each=10)
    message = deliver(owner, spam_mail(1))
    correcting.label(owner, [message.pk], "ham", Door.WEB)
    learn_all(owner.pk)
    return message


def offered(owner):
    return [dispute.message.pk for dispute in second_look.second_look(owner).disputes]


def test_a_wrong_label_is_scored_by_the_sum_of_all_other_lessons(owner, mistake):
    rest = policy.spam_model()
    for lesson in classifier_of(owner.pk).lessons.exclude(message=mistake):
        rest.counts.add(unpack(lesson.tokens), lesson.label, lesson.weight)
    tokens = unpack(Lesson.objects.get(message=mistake).tokens)
    [dispute] = second_look.second_look(owner).disputes
    assert dispute.message == mistake
    assert dispute.log_odds_against == pytest.approx(rest.log_odds(tokens, "spam", "ham"))


def test_copies_of_one_mistake_do_not_vouch_for_one_another(owner):
    train(owner, each=10)
    copies = [deliver(owner, spam_mail(number)).pk for number in range(0, 80, 10)]
    correcting.label(owner, copies, "ham", Door.WEB)
    learn_all(owner.pk)
    assert set(copies) <= set(offered(owner))


def test_a_changed_label_leaves_the_list_before_it_is_learned(signed_in, owner, mistake):
    signed_in.post(reverse("change-label", args=[mistake.pk]), {"label": "spam"})
    mistake.refresh_from_db()
    assert mistake.label == "spam" and offered(owner) == []


def test_a_kept_label_teaches_nothing_and_is_not_offered_again(signed_in, owner, mistake):
    version = classifier_of(owner.pk).version
    for _ in range(2):
        signed_in.post(reverse("keep-label", args=[mistake.pk]), {"label": "ham"})
    learn_all(owner.pk)
    assert offered(owner) == [] and classifier_of(owner.pk).version == version
    assert Feedback.objects.filter(message=mistake).count() == 2


def test_keeping_a_label_can_be_undone_once(signed_in, owner, mistake):
    undo = reverse("undo-keeping", args=[mistake.pk])
    assert (
        undo in signed_in.post(reverse("keep-label", args=[mistake.pk]), {"label": "ham"}, follow=True).text
    )
    assert "Undone." in signed_in.post(undo, follow=True).text and offered(owner) == [mistake.pk]
    assert "Undone." not in signed_in.post(undo, follow=True).text


def test_a_label_given_anew_is_offered_though_it_was_once_kept(owner, mistake):
    second_look.keep_label(mistake, "ham", Door.WEB)
    for label in ("spam", "ham"):
        correcting.label(owner, [mistake.pk], label, Door.WEB)
    learn_all(owner.pk)
    assert offered(owner) == [mistake.pk]


def test_a_stale_page_cannot_keep_a_label_that_is_gone(owner, mistake):
    assert not second_look.keep_label(mistake, "spam", Door.WEB)
    assert offered(owner) == [mistake.pk]


def test_only_the_newest_labels_are_checked(owner, mistake, monkeypatch):
    monkeypatch.setattr(second_look, "MOST_CHECKED", 3)
    assert second_look.second_look(owner).checked == 3 and offered(owner) == [mistake.pk]


def test_with_few_labels_it_asks_for_more(signed_in):
    assert b"needs more labels" in signed_in.get(reverse("second-look")).content


def test_a_check_counts_against_a_good_label(owner):
    train(owner, each=10)
    raw = b"From: x@stranger.example\nContent-Type: application/pdf; name=invoice.pdf.exe\n\nMZ"
    message = deliver(owner, raw)
    correcting.label(owner, [message.pk], "ham", Door.WEB)
    learn_all(owner.pk)
    assert offered(owner) == [message.pk]
