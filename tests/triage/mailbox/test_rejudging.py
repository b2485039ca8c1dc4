from mailfilter import tasks
from mailfilter.models import Door, Place
from mailfilter.triage.classifier import learning
from mailfilter.triage.classifier.counts import classifier_of
from mailfilter.triage.mailbox import correcting, listing, undoing
from tests.support.mail import deliver, make_mail, train

OFFER = "Zirconium amulets ward off gremlins, goblins, trolls and banshees; guaranteed by druids worldwide"


def campaign(owner, number):
    train(owner)
    return [
        deliver(owner, make_mail("Amulets", f"{OFFER} code{each}x", "druid@amulets.example"))
        for each in range(number)
    ]


def mark_spam_and_learn(owner, message):
    correcting.label(owner, [message.pk], "spam", Door.WEB)
    tasks.learn(classifier_of(owner.pk).pk)


def places(messages):
    return [type(message).objects.get(pk=message.pk).place for message in messages]


def test_similar_mail_follows_a_correction_unless_the_user_has_read_or_placed_it(owner):
    first, untouched, read, read_once, archived = messages = campaign(owner, 5)
    correcting.mark_read(owner, [read.pk, read_once.pk])
    correcting.mark_read(owner, [read_once.pk], False)
    correcting.move(owner, [archived.pk], Place.ARCHIVE, Door.WEB)
    mark_spam_and_learn(owner, first)
    assert places(messages) == ["spam", "spam", "unsure", "unsure", "archive"]
    untouched.refresh_from_db()
    assert (untouched.arrival_verdict, untouched.verdict, untouched.label) == ("unsure", "spam", "")
    assert not untouched.lessons.exists()


def test_a_label_that_is_taken_back_moves_nothing_while_it_waits_to_be_unlearned(owner):
    first, second = campaign(owner, 2)
    correcting.label(owner, [first.pk], "spam", Door.WEB)
    learning.learn_all(owner.pk)
    correcting.unlabel(owner, [first.pk], Door.WEB)
    tasks.rejudge(owner.pk)
    assert places([first, second]) == ["unsure", "unsure"]


def test_an_automatic_move_is_news_until_undone_and_then_is_not_made_again(owner):
    first, second, third = campaign(owner, 3)
    mark_spam_and_learn(owner, first)
    [move] = listing.automatic_moves(owner)
    assert (move.place, move.message_count) == ("spam", 2)
    undoing.undo(move, Door.WEB)
    mark_spam_and_learn(owner, second)
    assert places([third]) == ["unsure"] and not listing.automatic_moves(owner)
