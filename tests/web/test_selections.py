import pytest

from mailfilter.models import Action, Door
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.triage.mailbox.rejudging import rejudge
from mailfilter.web import paging
from tests.support.mail import deliver, make_mail, spam_mail, train


@pytest.fixture
def mail(owner):
    """Three messages in the Inbox, as it lists them."""
    messages = [deliver(owner, make_mail(subject)) for subject in ("会議 one", "会議室 two", "three")]
    correcting.label(owner, owner.messages.all(), "ham", Door.WEB)
    return messages[::-1]


def act(client, query, command, messages=(), **fields):
    data = {"do": command, "ids": [message.pk for message in messages], "next": "/inbox/"} | fields
    return client.post(f"/messages/act/?{query}", data, follow=True)


def test_all_that_match_move_beyond_the_page_with_one_undo(signed_in, owner, mail, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 1)
    folder = folders.create_folder(owner, "家族")
    page = act(signed_in, "in=search&q=会議", f"folder-{folder.pk}", all="on")
    assert "2 messages moved to 家族." in page.text
    assert [(entry.name, entry.unread) for entry in page.context["folders"]] == [("家族", 2)]
    signed_in.post(f"/actions/{Action.objects.latest('pk').pk}/undo/")
    assert owner.messages.filter(place="inbox").count() == 3


def test_the_next_message_opens_then_the_one_before_then_the_list(signed_in, mail):
    for acted, shown in ((1, mail[2]), (2, mail[0]), (0, None)):
        page = act(signed_in, "in=inbox", "archive", [mail[acted]], open=mail[acted].pk)
        assert page.context.get("message") == shown


@pytest.mark.parametrize("is_alike", [True, False])
def test_the_next_message_is_read_only_once_the_filter_has_left_it(signed_in, owner, is_alike):
    first = deliver(owner, spam_mail())
    second = deliver(owner, spam_mail(1) if is_alike else make_mail())
    page = act(signed_in, "in=unsure", "spam", [first], open=first.pk)
    settled = f"/messages/{second.pk}/settled/?{page.request['QUERY_STRING']}"
    assert signed_in.get(settled).status_code == 204
    if is_alike:
        train(owner)
    learn_all(owner.pk)
    assert signed_in.get(settled).status_code == 204
    rejudge(owner.pk)
    assert ("moved this message to Spam" in signed_in.get(settled).text) == is_alike
    second.refresh_from_db()
    assert (second.place, second.is_read) == (("spam", False) if is_alike else ("unsure", True))
    assert "message" not in act(signed_in, "in=unsure", "spam", [second], open=second.pk).context


def test_marking_the_open_message_unread_closes_it(signed_in, owner, mail):
    signed_in.get(f"/messages/{mail[0].pk}/")
    page = act(signed_in, "in=inbox", "unread", mail[:1], open=mail[0].pk)
    assert "1 message marked as unread." in page.text
    assert not owner.messages.filter(is_read=True).exists()


def test_emptying_asks_first_and_spares_what_came_after_the_question(signed_in, owner, mail):
    act(signed_in, "in=inbox", "trash", mail[:2])
    question = act(signed_in, "in=trash", "delete", all="")
    assert "Delete 2 messages for good?" in question.text
    act(signed_in, "in=inbox", "trash", mail[2:])
    act(signed_in, "in=trash", "delete", all="", confirmed_at=question.context["confirmed_at"])
    assert list(owner.messages.all()) == mail[2:]


def test_only_trash_and_spam_can_be_deleted(signed_in, owner, mail):
    act(signed_in, "in=inbox", "delete", all="", confirmed_at=10**9)
    assert owner.messages.count() == 3


def test_another_users_ids_and_folders_are_out_of_reach(client, owner, outsider, mail):
    folder = folders.create_folder(owner, "Work")
    client.force_login(outsider)
    assert "Nothing needed changing." in act(client, "in=inbox", "trash", mail).text
    assert act(client, f"in=folder-{folder.pk}", "trash", all="").status_code == 404
    assert act(client, "in=inbox", f"folder-{folder.pk}").status_code == 404
    assert owner.messages.filter(place="inbox").count() == 3


def test_a_mangled_request_is_refused(signed_in, mail):
    assert act(signed_in, "in=inbox", "burn", mail).status_code == 400
    assert act(signed_in, "in=inbox", "trash", ids="x").status_code == 400
    assert act(signed_in, "in=nowhere", "trash", mail).status_code == 400
