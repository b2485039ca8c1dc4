from mailfilter import tasks
from mailfilter.models import Door, Lesson, Reading
from mailfilter.triage.classifier import reading, rebuilding
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting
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
    assert rebuilding.rebuild(classifier_of(owner.pk).pk)
    assert {token for token, _ in stored_counts(owner)} == set(reading.read(spam_mail()).tokens)
    assert_counts_equal_lessons(owner)


def test_a_rebuild_gives_way_to_a_correction_made_meanwhile(owner, monkeypatch):
    message = train(owner)[0]

    def correct_meanwhile(outdated):
        correcting.label(owner, [message.pk], "ham", Door.WEB)
        learn_all(owner.pk)
        return {}

    monkeypatch.setattr(rebuilding, "stored_tokens", correct_meanwhile)
    assert not rebuilding.rebuild(classifier_of(owner.pk).pk)
    assert_counts_equal_lessons(owner)


def test_a_rebuild_takes_in_a_label_given_meanwhile(owner, outsider):
    def label_one_more(user):
        correcting.label(user, [deliver(user, spam_mail()).pk], "spam", Door.WEB)
        learn_all(user.pk)

    train(owner), train(outsider)
    assert rebuilding.rebuild(classifier_of(owner.pk).pk, lambda: label_one_more(owner))
    label_one_more(outsider)
    assert stored_counts(owner) == stored_counts(outsider)
    assert_counts_equal_lessons(owner)
