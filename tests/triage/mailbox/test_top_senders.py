import pytest

from mailfilter.models import Door, Feedback, Message, Rule
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.correcting import label, mark_read, move
from mailfilter.triage.mailbox.folders import create_folder
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.mailbox.senders import act_on_sender, top_senders
from mailfilter.triage.mailbox.undoing import undo
from tests.support.mail import deliver, ham_mail, make_mail, train

COLLEAGUE = "colleague@office.example"


def send(owner, sender, count=1, **headers):
    return [deliver(owner, make_mail(f"Note {n}", sender=sender, **headers)).pk for n in range(count)]


def ranking(owner, order="messages", start=0, limit=10):
    return [(one.value, one.messages, one.read) for one in top_senders(owner, order, start, limit)[0]]


def places(owner):
    return sorted(owner.messages.filter(sender_key=COLLEAGUE).values_list("place", flat=True))


def act(owner, operation, folder=None):
    return act_on_sender(owner, "address", COLLEAGUE.upper(), operation, Door.WEB, folder)


def test_senders_are_ranked_by_their_mail_outside_spam(owner, outsider):
    mark_read(owner, send(owner, "Ann <ann@a.example>", 3) + send(owner, "ANN@a.example"))
    send(owner, "news@b.example", 3, List_Id="<news.b.example>")
    for member in ("ann@a.example", "bob@c.example"):
        send(owner, member, List_Id="Talk <Talk.example>")
    label(owner, send(owner, "spam@d.example", 5), "spam", Door.WEB)
    send(outsider, "news@b.example", 2)
    ann, news, talk = ("ann@a.example", 4, 4), ("news@b.example", 3, 0), ("talk.example", 2, 0)
    assert ranking(owner) == [ann, news, talk]
    assert ranking(owner, "unread") == [news, talk, ann]
    assert ranking(owner, start=1, limit=1) == [news]
    assert [top_senders(owner, "messages", start, 1)[1] for start in (1, 2)] == [True, False]


@pytest.mark.parametrize(
    ("operation", "present", "future"),
    [("file", "folder", "folder"), ("archive", "archive", "inbox"), ("block", "trash", "spam")],
)
def test_an_action_teaches_nothing_and_one_undo_takes_back_all_of_it(owner, operation, present, future):
    kept = train(owner)[1]
    move(owner, [kept.pk], "archive", Door.WEB)
    before, feedback = places(owner), Feedback.objects.count()
    action = act(owner, operation, create_folder(owner, "Work") if operation == "file" else None)
    assert places(owner) == sorted(["archive", *[present] * 5]) and action.message_count == 5
    assert Feedback.objects.count() == feedback
    undo(action, Door.WEB)
    assert places(owner) == before and not Rule.objects.exists()
    act(owner, operation, owner.folders.first())
    assert deliver(owner, ham_mail(1)).place == future


def test_a_list_is_acted_on_apart_from_its_members_own_mail(owner):
    [own] = send(owner, "ann@a.example")
    for member in ("ann@a.example", "bob@c.example"):
        send(owner, member, List_Id="<talk.example>")
    Message.objects.update(place="inbox")
    assert act_on_sender(owner, "list", "talk.example", "block", Door.WEB).message_count == 2
    assert Message.objects.get(place="inbox").pk == own
    assert top_senders(owner, "messages", 0, 1)[0][0].is_blocked


def test_undo_gives_back_the_rule_that_was_replaced_and_only_once(owner):
    add_rule(owner, "allow", "address", COLLEAGUE)
    action = act(owner, "block")
    assert action.message_count == 0 and act(owner, "block") is None
    undo(action, Door.WEB)
    assert Rule.objects.get().effect == "allow" and action.undone_at
    act(owner, "block")
    undo(action, Door.WEB)
    assert Rule.objects.get().effect == "block"


def test_undo_leaves_a_rule_that_was_changed_since(owner):
    first, second = create_folder(owner, "First"), create_folder(owner, "Second")
    action = act(owner, "file", first)
    act(owner, "file", second)
    undo(action, Door.WEB)
    assert Rule.objects.get().folder == second


def test_what_is_refused_changes_nothing(owner, outsider):
    train(owner)
    mine = create_folder(owner, "Mine")
    for arguments in [("file", create_folder(outsider, "Theirs")), ("file",), ("archive", mine), ("burn",)]:
        with pytest.raises(Refused):
            act(owner, *arguments)
    add_rule(owner, "block", "address", COLLEAGUE)
    with pytest.raises(Refused, match="is blocked"):
        act(owner, "file", mine)
    assert set(places(owner)) == {"inbox"} and Rule.objects.count() == 1
