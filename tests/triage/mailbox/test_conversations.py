from mailfilter.models import Door
from mailfilter.triage.mailbox import conversations
from mailfilter.triage.mailbox.conversations import conversation_of
from mailfilter.triage.mailbox.correcting import label, move
from tests.support.mail import deliver, make_mail


def written(owner, day, **headers):
    mail = make_mail(Message_ID=f"<{day}@x>", Date=f"{day} Jan 2026 09:00 +0000", **headers)
    return deliver(owner, mail)


def test_replies_are_joined_from_any_of_them_even_without_references(owner, outsider):
    last = written(owner, 4, In_Reply_To="<3@x>")
    thread = [
        written(owner, 1),
        written(owner, 2, References="<1@x>"),
        written(owner, 3, In_Reply_To="<2@x>"),
        last,
    ]
    written(owner, 5)
    written(outsider, 6, References="<1@x>")
    assert [conversation_of(one).messages for one in thread] == [thread] * 4


def test_messages_without_ids_are_not_one_conversation(owner):
    deliver(owner, make_mail(body="One"))
    assert conversation_of(deliver(owner, make_mail(body="Two"))).size == 1


def test_spam_and_trash_are_listed_only_beside_their_own_kind(owner):
    first, spam, trashed = (written(owner, day, References="<1@x>") for day in (1, 2, 3))
    label(owner, [spam.pk], "spam", Door.WEB)
    move(owner, [trashed.pk], "trash", Door.WEB)
    trashed.refresh_from_db()
    assert conversation_of(first).messages == [first]
    assert conversation_of(trashed).messages == [first, trashed]


def test_of_a_long_conversation_the_nearest_are_given(owner, monkeypatch):
    monkeypatch.setattr(conversations, "SHOWN_EACH_SIDE", 2)
    thread = [written(owner, day, References="<1@x>") for day in range(1, 9)]
    found = conversation_of(thread[3])
    assert (found.messages, found.size) == (thread[1:6], 8)
