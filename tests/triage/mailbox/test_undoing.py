import random

import pytest
from django.urls import reverse

from mailfilter import tasks
from mailfilter.models import Door, EarlierLesson, Folder, Lesson, Message, Place
from mailfilter.triage.classifier.explaining import explain
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting, listing, undoing
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.standing import Standing
from mailfilter.triage.transfer.samples import add_samples
from tests.support.counts import assert_counts_equal_lessons, stored_counts
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train


def model_of(owner):
    lessons = Lesson.objects.filter(classifier__owner=owner).order_by("pk")
    fields = ("pk", "digest", "label", "weight", "tokens", "tokeniser_version", "mail_import")
    sums = owner.classifiers.order_by("pk").values_list("totals", "examples", "vocabulary_size")
    return (
        stored_counts(owner),
        stored_counts(owner, "folder"),
        list(lessons.values_list(*fields)),
        list(sums),
    )


def standings(owner):
    return {message.pk: Standing.of(message) for message in owner.messages.all()}


def work(owner):
    for classifier in owner.classifiers.all():
        tasks.learn(classifier.pk)


def mark(owner, message, label="spam"):
    return correcting.label(owner, [message.pk], label, Door.WEB)


def places(*messages):
    return [Message.objects.get(pk=message.pk).place for message in messages]


def campaign(owner, words, number=3):
    sender = f"seller@{words.split()[0].lower()}.example"
    return [deliver(owner, make_mail(words[:9], f"{words} code{each}x", sender)) for each in range(number)]


AMULETS = "Zirconium amulets ward off gremlins, goblins, trolls and banshees; guaranteed by druids worldwide"
YACHTS = "Timeshare yachts moored beside coral lagoons await fortunate captains seeking tropical voyages"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_random_actions_undone_in_reverse_give_back_the_model_and_the_mail(owner, seed):
    chance = random.Random(seed)
    ids = [message.pk for message in train(owner)]
    ids += [deliver(owner, make(number)).pk for number in range(3) for make in (spam_mail, ham_mail)]
    folders = [Folder.objects.create(owner=owner, name=name) for name in "AB"]
    correcting.move(owner, ids[1:4:2], folders[0], Door.WEB)
    work(owner)
    model, mail, actions = model_of(owner), standings(owner), []
    targets = [Place.INBOX, Place.SPAM, Place.ARCHIVE, Place.TRASH, *folders]
    for _ in range(25):
        some, roll = chance.sample(ids, chance.randint(1, 4)), chance.random()
        if roll < 0.4:
            actions.append(correcting.label(owner, some, chance.choice(["spam", "ham"]), Door.WEB))
        elif roll < 0.7:
            actions.append(correcting.move(owner, some, chance.choice(targets), Door.WEB))
        elif roll < 0.85:
            act = chance.choice([correcting.unlabel, correcting.unfile, correcting.restore])
            actions.append(act(owner, some, Door.API))
        else:
            work(owner)
    assert standings(owner) != mail
    for action in filter(None, reversed(actions)):
        undoing.undo(action, Door.WEB)
        assert action.undone_at and not action.overruled_count
        if chance.random() < 0.3:
            work(owner)
    work(owner)
    assert (model_of(owner), standings(owner)) == (model, mail)
    assert not EarlierLesson.objects.exists()


def test_spam_and_then_undo_on_the_oldest_sample_keeps_its_score(owner):
    add_samples(owner)
    oldest = owner.messages.filter(place=Place.INBOX).earliest("received_at")
    score = explain(oldest).explanation.log_odds
    action = mark(owner, oldest)
    work(owner)
    assert explain(oldest).explanation.log_odds > score + 1
    undoing.undo(action, Door.WEB)
    work(owner)
    assert explain(oldest).explanation.log_odds == score


def test_the_earlier_lesson_comes_back_though_the_message_is_deleted(owner):
    message = train(owner)[1]
    model, action = model_of(owner), mark(owner, message)
    delete_messages(owner, [message.pk])
    undoing.undo(action, Door.WEB)
    learn_all(owner.pk)
    assert model_of(owner) == model


def test_withdrawing_the_lesson_of_a_deleted_message_can_be_undone(owner):
    delete_messages(owner, [train(owner)[0].pk])
    model = model_of(owner)
    action = undoing.withdraw(Lesson.objects.get(message=None), Door.API)
    learn_all(owner.pk)
    assert model_of(owner) != model
    undoing.undo(action, Door.API)
    learn_all(owner.pk)
    assert model_of(owner) == model


def test_undo_in_a_words_panel_gives_back_the_earlier_lesson_of_that_message_alone(client, owner):
    first, _, second = train(owner)[1:4]
    before = first.lessons.values().get()
    action = correcting.label(owner, [first.pk, second.pk], "spam", Door.WEB)
    learn_all(owner.pk)
    client.force_login(owner)
    for _press in range(2):
        page = client.post(reverse("withdraw-lesson", args=[first.lessons.get().pk]), follow=True)
    learn_all(owner.pk)
    assert "Undone." in page.text
    assert (first.lessons.values().get(), second.lessons.get().label) == (before, "spam")
    undoing.undo(action, Door.WEB)
    learn_all(owner.pk)
    assert (second.lessons.get().label, action.overruled_count) == ("ham", 0)
    assert_counts_equal_lessons(owner)


@pytest.mark.parametrize("by_panel", [False, True])
def test_look_alikes_come_back_opened_or_not_unless_the_user_has_placed_them(owner, by_panel):
    train(owner)
    first, unread, opened, archived = campaign(owner, AMULETS, 4)
    action = mark(owner, first)
    work(owner)
    assert places(unread, opened, archived) == ["spam"] * 3
    correcting.mark_read(owner, [opened.pk])
    correcting.move(owner, [archived.pk], Place.ARCHIVE, Door.WEB)
    if by_panel:
        undoing.undo_lesson(first.lessons.get(), Door.WEB)
    else:
        undoing.undo(action, Door.WEB)
    assert places(first, unread, opened, archived) == ["unsure", "unsure", "unsure", "archive"]
    work(owner)
    assert places(first, unread, opened, archived) == ["unsure", "unsure", "unsure", "archive"]
    assert Message.objects.get(pk=opened.pk).verdict == "unsure" and not listing.automatic_moves(owner)

    mark(owner, first)
    work(owner)
    assert places(unread) == ["spam"]


def test_look_alikes_of_another_label_learned_at_the_same_time_stay(owner):
    train(owner)
    amulets, yachts = campaign(owner, AMULETS), campaign(owner, YACHTS)
    action = mark(owner, amulets[0])
    mark(owner, yachts[0])
    work(owner)
    assert places(*amulets, *yachts) == ["spam"] * 6
    correcting.mark_read(owner, owner.messages.all())
    undoing.undo(action, Door.WEB)
    work(owner)
    assert places(*amulets, *yachts) == ["unsure"] * 3 + ["spam"] * 3


def test_an_overruled_undo_says_so_and_works_once_the_later_change_is_undone(client, owner):
    message = deliver(owner, ham_mail())
    first, second = mark(owner, message), mark(owner, message, "ham")
    client.force_login(owner)
    assert "Not undone" in client.post(reverse("undo", args=[first.pk]), follow=True).text
    history = client.get(reverse("history")).text
    assert "Not undone" in history and ">Undone<" not in history
    for action in (second, first):
        undoing.undo(action, Door.WEB)
    assert (owner.messages.get().label, first.overruled_count) == ("", 0) and first.undone_at


def test_a_partly_overruled_undo_counts_what_stays(client, owner):
    ids = [deliver(owner, spam_mail(number)).pk for number in range(3)]
    action = correcting.label(owner, ids, "spam", Door.WEB)
    correcting.move(owner, ids[:1], Folder.objects.create(owner=owner, name="Kept"), Door.WEB)
    client.force_login(owner)
    assert "Partly undone: 1 message was" in client.post(reverse("undo", args=[action.pk]), follow=True).text
    assert list(owner.messages.order_by("pk").values_list("label", flat=True)) == ["ham", "", ""]
