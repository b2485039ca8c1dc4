import random

import pytest

from mailfilter import tasks
from mailfilter.models import Door, Feedback, Folder, Lesson, Message, Place
from mailfilter.triage.classifier import learning
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.classifier.explaining import Teaching, explain, teaching_of
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, undoing
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.folders import delete_folder
from mailfilter.triage.mailbox.standing import Standing
from tests.support.counts import assert_counts_equal_lessons, stored_counts
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train


def test_a_label_moves_the_message_at_once_and_teaches_when_the_worker_runs(owner):
    train(owner)
    message = deliver(owner, make_mail("Solar panels", "Free roof survey for solar panels"))
    similar = deliver(owner, make_mail("Solar offer", "Free roof survey this week"))
    before = explain(similar).explanation.log_odds
    correcting.label(owner, [message.pk], "spam", Door.WEB)
    message.refresh_from_db()
    assert (message.place, teaching_of(message)) == ("spam", Teaching(is_pending=True, weight=None))
    assert explain(similar).explanation.log_odds == before

    learn_all(owner.pk)
    assert not teaching_of(message).is_pending and teaching_of(message).weight > 0
    assert explain(similar).explanation.log_odds > before


def test_undo_restores_the_place_and_the_exact_counts(owner):
    train(owner)
    message = deliver(owner, ham_mail())
    standing, counts = Standing.of(message), stored_counts(owner)
    action = correcting.label(owner, [message.pk], "spam", Door.WEB)
    learn_all(owner.pk)
    assert stored_counts(owner) != counts
    undoing.undo(action, Door.WEB)
    learn_all(owner.pk)
    message.refresh_from_db()
    assert (Standing.of(message), stored_counts(owner)) == (standing, counts)


def test_undo_leaves_a_later_correction_alone(owner):
    message = deliver(owner, ham_mail())
    first = correcting.label(owner, [message.pk], "spam", Door.WEB)
    correcting.label(owner, [message.pk], "ham", Door.WEB)
    undoing.undo(first, Door.WEB)
    message.refresh_from_db()
    assert (message.label, message.place) == ("ham", "inbox")


def test_a_lesson_outlives_its_message_and_can_still_be_undone(owner):
    message = deliver(owner, spam_mail())
    action = correcting.label(owner, [message.pk], "spam", Door.WEB)
    delete_messages(owner, [message.pk])
    assert stored_counts(owner)
    undoing.undo(action, Door.WEB)
    learn_all(owner.pk)
    assert not stored_counts(owner)


def test_saying_the_same_again_is_no_new_feedback(owner):
    message = deliver(owner, spam_mail())
    correcting.label(owner, [message.pk], "spam", Door.WEB)
    assert correcting.label(owner, [message.pk], "spam", Door.API) is None
    assert Feedback.objects.count() == 1


def test_another_users_messages_are_passed_over(owner, outsider):
    message = deliver(owner, spam_mail())
    assert correcting.label(outsider, Message.objects.all(), "spam", Door.WEB) is None
    assert delete_messages(outsider, [message.pk]) == 0


def test_a_task_run_twice_changes_nothing(owner):
    correcting.label(owner, [deliver(owner, spam_mail()).pk], "spam", Door.WEB)

    def state_after_task():
        tasks.learn(classifier_of(owner.pk).pk)
        return classifier_of(owner.pk).version, stored_counts(owner), list(Lesson.objects.values())

    first = state_after_task()
    assert first[1] and state_after_task() == first


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_after_any_sequence_of_corrections_counts_equal_the_sum_of_lessons(owner, seed):
    chance = random.Random(seed)
    ids = [deliver(owner, make(number)).pk for number in range(4) for make in (spam_mail, ham_mail)]
    targets = [Place.INBOX, Place.TRASH, *(Folder.objects.create(owner=owner, name=name) for name in "AB")]
    actions = []
    for _ in range(50):
        some, roll = chance.sample(ids, chance.randint(1, 3)), chance.random()
        if roll < 0.35:
            actions.append(correcting.label(owner, some, chance.choice(["spam", "ham"]), Door.WEB))
        elif roll < 0.45:
            actions.append(correcting.unlabel(owner, some, Door.API))
        elif roll < 0.6:
            actions.append(correcting.move(owner, some, chance.choice(targets), Door.WEB))
        elif roll < 0.8 and any(actions):
            undoing.undo(chance.choice(list(filter(None, actions))), Door.WEB)
        elif roll < 0.84:
            delete_messages(owner, some[:1], forget=chance.random() < 0.5)
        else:
            learn_all(owner.pk)
            assert_counts_equal_lessons(owner)
    learn_all(owner.pk)
    assert_counts_equal_lessons(owner)
    for message in owner.messages.all():
        taught = dict(message.lessons.values_list("classifier__kind", "label"))
        assert (taught.get("spam", ""), taught.get("folder", "")) == (message.label, message.folder_label)


def test_undoing_an_old_action_keeps_the_same_label_given_again_later(owner):
    message = deliver(owner, ham_mail())
    actions = [correcting.label(owner, [message.pk], label, Door.WEB) for label in ("spam", "ham", "spam")]
    undoing.undo(actions[0], Door.WEB)
    assert owner.messages.get().label == "spam"


@pytest.mark.parametrize("returns_first", [True, False])
def test_undo_holds_for_a_deleted_message_that_comes_again(owner, returns_first):
    action = correcting.label(owner, [deliver(owner, spam_mail()).pk], "spam", Door.WEB)
    delete_messages(owner, owner.messages.all())
    if returns_first:
        deliver(owner, spam_mail())
    undoing.undo(action, Door.WEB)
    message = deliver(owner, spam_mail())
    learn_all(owner.pk)
    assert (message.label, stored_counts(owner)) == ("", {})


def test_mail_cannot_be_moved_to_another_users_folder_or_given_an_unknown_label(owner, outsider):
    ids = [deliver(owner, ham_mail()).pk]
    for target in (Folder.objects.create(owner=outsider, name="Theirs"), Place.FOLDER, "attic"):
        with pytest.raises(Refused):
            correcting.move(owner, ids, target, Door.API)
    with pytest.raises(Refused):
        correcting.label(owner, ids, "junk", Door.API)
    assert not owner.actions.exists()


def test_a_request_learns_only_a_few_pending_labels_and_loses_none(owner, monkeypatch):
    monkeypatch.setattr(learning, "FEW", 2)
    ids = [deliver(owner, spam_mail(number)).pk for number in range(12)]
    folder = Folder.objects.create(owner=owner, name="Going")
    correcting.move(owner, ids, folder, Door.WEB)
    for request in (
        lambda: delete_messages(owner, ids[-1:], forget=False),
        lambda: delete_folder(folder),
        lambda: train(owner, 1),
    ):
        before = Feedback.objects.filter(classifier__kind="spam", learned_at=None).count()
        request()
        assert Feedback.objects.filter(classifier__kind="spam", learned_at=None).count() == before - 2
    learn_all(owner.pk)
    assert classifier_of(owner.pk).examples == {"ham": 13, "spam": 1}
    assert "ref11x" in Lesson.objects.get(message=None).tokens and not stored_counts(owner, "folder")
    assert_counts_equal_lessons(owner)
