from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from mailfilter.models import Action, Door, Rule
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.mailbox.rejudging import rejudge
from tests.support.mail import deliver, ham_mail, make_mail, spam_mail, train


def mark(client, message, label, back="/unsure/"):
    return client.post(
        "/messages/act/?in=unsure", {"do": label, "ids": message.pk, "next": back}, follow=True
    )


def test_a_row_moves_at_once_and_is_shown_as_learned_later(signed_in, owner):
    page = mark(signed_in, deliver(owner, make_mail()), "spam")
    assert page.context["page"].messages == []
    assert "Learning…" in page.text
    learned = f"/actions/{Action.objects.get().pk}/learned/"
    assert signed_in.get(learned).status_code == 204
    learn_all(owner.pk)
    assert "Learned." in signed_in.get(learned).text


def test_undo_and_unmark_each_put_the_message_back(signed_in, owner):
    message = deliver(owner, make_mail())
    mark(signed_in, message, "spam")
    page = signed_in.post(f"/actions/{Action.objects.get().pk}/undo/", {"next": "/unsure/"}, follow=True)
    assert page.context["page"].messages == [message]
    mark(signed_in, message, "ham")
    assert mark(signed_in, message, "unlabel").context["page"].messages == [message]


def test_a_message_that_added_nothing_is_said_to_be_known(signed_in, owner):
    train(owner)
    message = deliver(owner, spam_mail())
    mark(signed_in, message, "spam")
    learn_all(owner.pk)
    assert "already knew it well" in signed_in.get(f"/messages/{message.pk}/").text
    assert "already knew it well" in signed_in.get(f"/actions/{Action.objects.get().pk}/learned/").text


def test_a_message_is_not_said_to_be_known_beside_a_verdict_that_contradicts_its_label(signed_in, owner):
    train(owner)
    message = deliver(owner, spam_mail())
    mark(signed_in, message, "spam")
    learn_all(owner.pk)
    action = Action.objects.get()
    Rule.objects.create(owner=owner, effect="allow", scope="address", value="win@lottery.example")
    for page in (f"/messages/{message.pk}/", f"/actions/{action.pk}/learned/"):
        assert "already knew it well" not in signed_in.get(page).text


def test_an_unknown_label_is_refused(signed_in, owner):
    assert mark(signed_in, deliver(owner, make_mail()), "eggs").status_code == 400
    assert not Action.objects.exists()


def test_a_form_returns_only_to_this_site(signed_in, owner):
    fields = {"do": "spam", "ids": deliver(owner, make_mail()).pk, "next": "//elsewhere.example/"}
    assert signed_in.post("/messages/act/?in=unsure", fields).url == "/"


def test_undo_goes_on_back_through_the_last_hour_of_ones_own_actions(signed_in, owner, outsider):
    old, first, second = (deliver(owner, make_mail(name)) for name in ("old", "first", "second"))
    mark(signed_in, old, "spam")
    Action.objects.update(created_at=timezone.now() - timedelta(hours=2))
    mark(signed_in, first, "spam")
    mark(signed_in, second, "trash")
    correcting.label(outsider, [deliver(outsider, make_mail()).pk], "spam", Door.WEB)
    for told, count in (("You moved 1", 1), ("You marked 1", 2), ("Nothing more to undo", 2)):
        page = signed_in.post("/actions/latest/undo/", {"next": "/unsure/"}, follow=True)
        assert told in page.text
        assert len(page.context["page"].messages) == count


def test_the_news_of_a_move_counts_only_the_mail_that_is_still_there(signed_in, owner):
    first, second = (deliver(owner, spam_mail(number)) for number in range(2))
    train(owner)
    learn_all(owner.pk)
    rejudge(owner.pk)
    assert "again and moved 2 messages to Spam." in signed_in.get("/unsure/").text
    assert "again and moved 1 message to Spam." in mark(signed_in, first, "trash").text
    assert "again and moved" not in mark(signed_in, second, "trash").text
    assert "again and moved 1 message" in signed_in.post("/actions/latest/undo/", follow=True).text


def test_mail_that_leaves_trash_is_said_to_be_where_it_went(signed_in, owner):
    train(owner)
    learn_all(owner.pk)
    spam, ham = deliver(owner, spam_mail()), deliver(owner, ham_mail())
    mark(signed_in, spam, "trash")
    assert "1 message restored. Now in Spam." in mark(signed_in, spam, "restore").text
    correcting.move(owner, [spam.pk, ham.pk], "trash", Door.WEB)
    page = signed_in.post("/messages/act/?in=trash", {"do": "restore", "all": ""}, follow=True)
    assert "2 messages restored. Now in Inbox (1), Spam (1)." in page.text
    assert "Now in" not in mark(signed_in, ham, "ham").text
    mark(signed_in, ham, "trash")
    page = signed_in.post(reverse("change-label", args=[ham.pk]), {"label": "spam"}, follow=True)
    assert "1 message marked as spam. Now in Spam." in page.text
