import pytest
from django.urls import reverse

from mailfilter.models import Door, Lesson
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.tracing import ignored_tokens
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.triage.mailbox.rejudging import rejudge
from mailfilter.triage.mailbox.rules import add_rule
from tests.support.mail import deliver, ham_mail, make_mail, train


def act(client, command, *messages, **fields):
    data = {"do": command, "ids": [one.pk for one in messages], "next": "/inbox/"} | fields
    return client.post("/messages/act/?in=inbox", data, follow=True)


def z(client):
    return client.post("/actions/latest/undo/", {"next": "/inbox/"}, follow=True).text


def block(client, address):
    client.post("/settings/rules/", {"effect": "block", "scope": "address", "value": address})


def test_z_takes_back_reading_ignoring_and_rules_in_order(signed_in, owner):
    older, message = deliver(owner, make_mail("older")), deliver(owner, make_mail())
    act(signed_in, "archive", older)
    act(signed_in, "read", message)
    signed_in.post(reverse("ignore-word"), {"token": "text", "ignored": "1"})
    block(signed_in, "a@example.com")
    signed_in.post(reverse("delete-rule", args=[owner.rules.get().pk]))
    history = signed_in.get("/history/").text
    for title in ("You marked 1 message as read", "ignore “text”", "You blocked a@", "You deleted the rule"):
        assert title in history
    assert "You deleted the rule" in z(signed_in) and owner.rules.get().effect == "block"
    assert "You blocked" in z(signed_in) and not owner.rules.exists() and ignored_tokens(owner)
    assert "ignore" in z(signed_in) and not ignored_tokens(owner)
    z(signed_in)
    assert list(owner.messages.order_by("pk").values_list("place", "is_read")) == [
        ("archive", False),
        ("unsure", False),
    ]


def test_z_after_emptying_trash_says_that_the_mail_is_gone(signed_in, owner):
    kept, message = deliver(owner, make_mail("kept")), deliver(owner, make_mail())
    act(signed_in, "archive", kept)
    act(signed_in, "trash", message)
    act(signed_in, "delete", message, confirmed_at=10**9)
    page = z(signed_in)
    assert "1 message is gone" in page and "Undone" not in page
    assert owner.messages.get().place == "archive"


def test_undo_on_a_words_page_says_where_the_message_went_and_offers_the_way_back(signed_in, owner):
    message, folder = deliver(owner, make_mail()), folders.create_folder(owner, "Work")
    correcting.move(owner, [message.pk], folder, Door.WEB)
    learn_all(owner.pk)
    page = signed_in.post(f"/lessons/{Lesson.objects.first().pk}/withdraw/", {"next": "/inbox/"}, follow=True)
    assert "Undone. Now in Unsure." in page.text and f'name="do" value="folder-{folder.pk}"' in page.text
    assert "Put it back" in page.text


def test_restore_returns_mail_to_the_folder_where_a_rule_had_filed_it(signed_in, owner):
    folder = folders.create_folder(owner, "Work")
    add_rule(owner, "file", "address", "sender@example.com", folder)
    message = deliver(owner, make_mail())
    for command in ("archive", "read", "trash"):
        act(signed_in, command, message)
    assert "Now in Work." in act(signed_in, "restore", message).text


def test_an_automatic_move_names_its_cause(signed_in, owner):
    train(owner)
    deliver(owner, ham_mail())
    block(signed_in, "colleague@office.example")
    rejudge(owner.pk)
    z(signed_in)
    rejudge(owner.pk)
    page = signed_in.get("/inbox/").text
    assert "Your rules changed. 1 message moved to Inbox." in page and "similar" not in page


@pytest.mark.parametrize(("sender", "count"), [("address:ana@corp.example", 1), ("list:talk.example", 2)])
def test_a_senders_link_opens_the_mail_that_was_counted(signed_in, owner, sender, count):
    for name in ("ana", "hana"):
        deliver(owner, make_mail(sender=f"{name}@corp.example"))
        deliver(owner, make_mail(sender=f"{name}@corp.example", List_Id="<talk.example>"))
    link = f"/senders/mail/?of={sender.replace('@', '%40')}"
    assert link in signed_in.get("/senders/").text
    assert len(signed_in.get(link).context["page"].messages) == count


def test_history_does_not_call_a_deleted_folder_folder(signed_in, owner):
    folder = folders.create_folder(owner, "Work")
    correcting.move(owner, [deliver(owner, make_mail()).pk], folder, Door.WEB)
    folders.delete_folder(folder)
    assert "You moved 1 message to a deleted folder" in signed_in.get("/history/").text
