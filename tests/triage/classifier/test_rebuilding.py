from collections import Counter

import pytest

from mailfilter import tasks
from mailfilter.models import Classifier, Door, Lesson, Original, Reading
from mailfilter.triage.classifier import reading, rebuilding
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.reading import stored_mail
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.transfer import samples
from tests.support.counts import assert_counts_equal_lessons, stored_counts
from tests.support.mail import deliver, spam_mail, train


def test_removing_the_samples_leaves_the_model_as_if_they_had_never_been(owner, outsider):
    samples.add_samples(owner)
    samples.add_samples(owner)
    assert owner.messages.count() == 80
    correcting.label(owner, owner.messages.filter(label=""), "spam", Door.WEB)
    own = train(owner)
    train(outsider)

    samples.remove_samples(owner)
    assert_counts_equal_lessons(owner)
    tasks.rebuild(classifier_of(owner.pk).pk)
    assert set(owner.messages.all()) == set(own) and not samples.has_samples(owner)
    assert stored_counts(owner) == stored_counts(outsider)
    assert not classifier_of(owner.pk).needs_rebuild


def learned_by_an_older_tokeniser(owner):
    message = deliver(owner, spam_mail())
    Reading.objects.update(tokens="antique")
    correcting.label(owner, [message.pk], "spam", Door.WEB)
    learn_all(owner.pk)
    Reading.objects.update(tokeniser_version=0)
    Lesson.objects.update(tokeniser_version=0)
    assert set(stored_counts(owner)) == {("antique", "spam")}
    return message


def test_a_label_is_taken_back_exactly_after_the_tokeniser_has_changed(owner):
    correcting.unlabel(owner, [learned_by_an_older_tokeniser(owner).pk], Door.WEB)
    learn_all(owner.pk)
    assert stored_counts(owner) == {}


def test_a_rebuild_takes_up_a_new_tokeniser(owner):
    learned_by_an_older_tokeniser(owner)
    rebuilding.rebuild(classifier_of(owner.pk).pk)
    assert {token for token, _ in stored_counts(owner)} == set(reading.read(spam_mail()).tokens)
    assert_counts_equal_lessons(owner)


def test_a_message_that_is_deleted_just_before_it_is_read_again_is_left_out(owner):
    gone, kept = train(owner, each=1)
    Reading.objects.update(tokeniser_version=1, facts="")
    Original.objects.filter(message=gone).delete()
    assert list(stored_mail([gone, kept])) == [kept.pk]


def test_tokens_that_were_read_again_are_stored_only_in_the_lesson(owner):
    message = learned_by_an_older_tokeniser(owner)
    rebuilding.rebuild(classifier_of(owner.pk).pk)
    assert Reading.objects.values_list("tokens", flat=True).get() == ""
    assert reading.tokens_as_stored([message.pk]) == {message.pk: reading.read(spam_mail()).tokens}


def test_a_rebuild_keeps_its_replay_through_a_relabel_made_meanwhile(owner, monkeypatch):
    message, replayed = train(owner)[0], []
    learn = rebuilding._Replay.learn
    monkeypatch.setattr(
        rebuilding._Replay, "learn", lambda self, ids: (replayed.extend(ids), learn(self, ids))
    )

    def correct_meanwhile():
        correcting.label(owner, [message.pk], "ham", Door.WEB)
        learn_all(owner.pk)

    rebuilding.rebuild(classifier_of(owner.pk).pk, correct_meanwhile)
    assert (len(replayed), message.lessons.get().label) == (13, "ham")
    assert_counts_equal_lessons(owner)


def test_a_rebuild_asked_for_during_another_is_not_taken_for_done(owner):
    train(owner)
    rebuilding.rebuild(classifier_of(owner.pk).pk, lambda: rebuilding.request_rebuild(owner.pk))
    assert classifier_of(owner.pk).needs_rebuild


@pytest.mark.parametrize("spam_left", [0, 3, 6])
def test_a_new_tokeniser_is_taken_up_unasked_and_for_the_same_share_of_each_class(owner, spam_left):
    train(owner)
    delete_messages(owner, [message.pk for message in owner.messages.filter(label="spam")[spam_left:]])
    for model in (Classifier, Lesson, Reading):
        model.objects.update(tokeniser_version=0)
    for classifier in rebuilding.REBUILD.waiting():
        tasks.rebuild(classifier.pk)
    reread = Counter(Lesson.objects.exclude(tokeniser_version=0).values_list("label", flat=True))
    assert (reread["spam"], reread["ham"], Lesson.objects.count()) == (spam_left, spam_left, 12)
    assert not rebuilding.REBUILD.waiting()
    assert_counts_equal_lessons(owner)


def test_a_rebuild_takes_in_a_label_given_meanwhile(owner, outsider):
    def label_one_more(user):
        correcting.label(user, [deliver(user, spam_mail()).pk], "spam", Door.WEB)
        learn_all(user.pk)

    train(owner), train(outsider)
    rebuilding.rebuild(classifier_of(owner.pk).pk, lambda: label_one_more(owner))
    label_one_more(outsider)
    assert stored_counts(owner) == stored_counts(outsider)
    assert_counts_equal_lessons(owner)
