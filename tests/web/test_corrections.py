from mailfilter.models import Action
from mailfilter.triage.classifier.learning import learn_all
from tests.support.mail import deliver, make_mail, spam_mail, train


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


def test_an_unknown_label_is_refused(signed_in, owner):
    assert mark(signed_in, deliver(owner, make_mail()), "eggs").status_code == 400
    assert not Action.objects.exists()


def test_a_form_returns_only_to_this_site(signed_in, owner):
    fields = {"do": "spam", "ids": deliver(owner, make_mail()).pk, "next": "//elsewhere.example/"}
    assert signed_in.post("/messages/act/?in=unsure", fields).url == "/"
