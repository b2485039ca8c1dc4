from datetime import timedelta

import pytest
from django.utils import timezone

from mailfilter.models import Direction, Door
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.core import jobs
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox import correcting, folders
from mailfilter.triage.mailbox.marking import mark
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from mailfilter.triage.mailbox.snoozing import WAKING, snooze, woken
from mailfilter.triage.mailbox.undoing import undo
from mailfilter.triage.mailbox.waiting import waiting_for_answer
from tests.support.mail import answer, deliver, make_mail, question

DAY = timedelta(days=1)


def state(owner, message):
    jobs.run(WAKING, owner.pk)
    message.refresh_from_db()
    return message.place, message.is_read, message.snoozed_until is not None


@pytest.fixture
def snoozed(owner):
    message = deliver(owner, question())
    correcting.move(owner, [message.pk], folders.create_folder(owner, "Work"), Door.WEB)
    correcting.mark_read(owner, [message.pk])
    snooze(owner, [message.pk], timezone.now() + DAY, Door.WEB)
    assert state(owner, message) == ("archive", True, True)
    return message


def test_snoozed_mail_returns_unread_to_where_it_was(owner, snoozed, monkeypatch):
    later = timezone.now() + DAY
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert WAKING.waiting().get().pk == owner.pk
    assert state(owner, snoozed) == ("folder", False, False) and woken(owner).get() == snoozed
    correcting.mark_read(owner, [snoozed.pk])
    assert not woken(owner) and not WAKING.waiting()


def test_only_a_persons_answer_ends_a_snooze_early(owner, outsider, snoozed):
    deliver(outsider, answer())
    deliver(owner, answer(Auto_Submitted="auto-replied"))
    receive_all(owner, [Arrival(read(answer(X_Copy="mine")), direction=Direction.SENT)], Door.IMPORT)
    assert state(owner, snoozed) == ("archive", True, True)
    deliver(owner, answer())
    assert state(owner, snoozed) == ("folder", False, False)


def test_a_move_ends_a_snooze_and_undo_goes_back_through_both(owner, snoozed):
    trashing = correcting.move(owner, [snoozed.pk], "trash", Door.WEB)
    assert state(owner, snoozed) == ("trash", True, False)
    undo(trashing, Door.WEB)
    assert state(owner, snoozed) == ("archive", True, True)
    undo(owner.actions.get(kind="snooze"), Door.WEB)
    assert state(owner, snoozed) == ("folder", True, False)


@pytest.mark.parametrize("days", [-1, 4000])
def test_a_snooze_into_the_past_or_for_ever_is_refused(owner, days):
    with pytest.raises(Refused):
        snooze(owner, [], timezone.now() + days * DAY, Door.WEB)


def test_sent_mail_waits_until_a_person_answers_or_it_is_dismissed(owner):
    def send(subject, days=5, to="ana@corp.example", **headers):
        raw = make_mail(subject, sender="me@example.org", Message_ID=f"<{subject}@example.org>", **headers)
        mail = read(raw.replace(b"owner@example.org", to.encode()))
        sent = Arrival(mail, received_at=timezone.now() - days * DAY, direction=Direction.SENT)
        return receive_all(owner, [sent], Door.IMPORT)[0].message

    def waiting():
        return sorted(owner.messages.filter(waiting_for_answer(owner)).values_list("subject", flat=True))

    silent = send("silent")
    for subject in ("answered", "away", "first"):
        send(subject)
    send("second", 4, References="<first@example.org>")
    send("fresh", 1)
    send("ancient", 200)
    send("robot", to="no-reply@shop.example")
    send("note", to="me@example.org")
    send("post", to="talk@lists.example")
    deliver(owner, make_mail(List_Id="<talk.lists.example>"))
    deliver(owner, make_mail(In_Reply_To="<answered@example.org>"))
    deliver(owner, make_mail(In_Reply_To="<away@example.org>", Auto_Submitted="auto-replied"))
    assert waiting() == ["away", "second", "silent"]
    dismissal = mark(owner, [silent.pk], "stop_wait", Door.WEB)
    assert waiting() == ["away", "second"]
    undo(dismissal, Door.WEB)
    assert "silent" in waiting()
