from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from mailfilter.models import Action, Door, EarlierLesson, Place, Step
from mailfilter.triage.accounts import preferences
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting, deleting
from mailfilter.triage.mailbox.change_feed import changes_since
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.listing import unread_counts
from mailfilter.triage.operations import tidying
from tests.support.counts import stored_counts
from tests.support.mail import deliver, ham_mail, spam_mail, train


def test_old_spam_is_deleted_but_not_its_lessons_nor_trash_that_is_kept_for_ever(owner):
    messages = train(owner)
    correcting.move(owner, [messages[1].pk], Place.TRASH, Door.WEB)
    preferences.set_preferences(owner, replace(preferences.preferences_of(owner), keep_trash_days=None))
    owner.messages.update(moved_at=timezone.now() - timedelta(days=31))
    recent, counts = deliver(owner, spam_mail()), stored_counts(owner)
    tidying.tidy()
    assert list(owner.messages.filter(place="spam")) == [recent]
    assert (owner.messages.count(), stored_counts(owner)) == (7, counts)
    assert unread_counts(owner) == {"spam": 1}


def test_a_more_cautious_threshold_catches_less_of_the_labelled_spam(owner):
    train(owner)
    eager, cautious = preferences.threshold_effects(owner, [1.0, 20.0])
    assert (eager.spam, eager.ham, eager.ham_called_spam) == (6, 6, 0)
    assert eager.spam_caught > cautious.spam_caught and eager.unsure < cautious.unsure


def test_following_the_feed_in_small_steps_keeps_a_true_copy(owner):
    copy, position = {}, (0, 0)

    def follow():
        nonlocal position
        changes = changes_since(owner, position, limit=5)
        copy.update((message.pk, message.place) for message in changes.changed)
        for message_id in changes.deleted:
            copy.pop(message_id, None)
        position = changes.position
        return changes.has_more

    messages = train(owner)
    follow()
    correcting.move(owner, [message.pk for message in messages[:7]], Place.ARCHIVE, Door.API)
    delete_messages(owner, [messages[0].pk, messages[11].pk])
    deliver(owner, ham_mail())
    while follow():
        pass
    assert copy == dict(owner.messages.values_list("pk", "place"))
    assert changes_since(owner, position, limit=5).changed == []


def test_mail_rescued_while_spam_is_being_emptied_is_spared(owner, monkeypatch):
    rescued = train(owner)[0]
    monkeypatch.setattr(
        deleting, "lock_and_learn", lambda _: correcting.label(owner, [rescued.pk], "ham", Door.WEB)
    )
    assert delete_messages(owner, owner.messages.filter(place="spam")) == 5
    assert owner.messages.get(pk=rescued.pk).place == "inbox"


def test_old_actions_are_pruned_and_their_labels_stay(owner):
    first, second = train(owner)[:2]
    correcting.label(owner, [first.pk], "ham", Door.WEB)
    Action.objects.update(created_at=timezone.now() - tidying.HISTORY_KEPT)
    recent = correcting.label(owner, [second.pk], "spam", Door.WEB)
    learn_all(owner.pk)
    counts = stored_counts(owner)
    tidying.tidy()
    assert [step.action for step in Step.objects.all()] == list(Action.objects.all()) == [recent]
    assert (EarlierLesson.objects.count(), stored_counts(owner)) == (1, counts)
