"""Colleagues' unread mail follows when a whole part comes or goes."""

import pytest
from django.contrib.auth.models import User

from mailfilter.models import Classifier, Message, Profile
from mailfilter.triage.classifier.shared import outbox, publishing
from mailfilter.triage.classifier.shared.auditing import shared_discrepancies
from tests.support import sharing
from tests.support.mail import deliver, spam_mail, train
from tests.triage.classifier.test_sharing import mark, offer


@pytest.fixture
def settle(db, django_capture_on_commit_callbacks):
    return lambda: sharing.settle(django_capture_on_commit_callbacks)


def place_of(message):
    return Message.objects.get(pk=message.pk).place


def test_mail_that_came_while_it_was_briefly_off_is_judged_again(owner, settle):
    sharing.colleagues()
    publishing.turn(False)
    message = deliver(owner, spam_mail())
    publishing.turn(True)
    settle()
    assert (message.place, place_of(message)) == ("unsure", "spam")


def test_spam_that_a_user_vouched_for_is_caught_once_they_are_left_out(owner, settle):
    *honest, contrary = sharing.colleagues(4)
    for number, user in enumerate(honest[:2]):
        mark(user, offer(number))
    for number in range(10, 16):
        mark(contrary, offer(number), "ham")
    settle()
    message = deliver(owner, offer(20))
    Profile.objects.filter(pk=contrary.pk).update(is_left_out=True)
    outbox.note_everything(contrary.pk)
    settle()
    assert message.place != "spam" == place_of(message)


def test_nobody_is_asked_to_judge_by_a_half_built_model(
    owner, monkeypatch, django_capture_on_commit_callbacks
):
    sharing.colleagues(3)
    deliver(owner, spam_mail())
    monkeypatch.setattr(outbox, "TOKENS_AT_ONCE", 20)
    monkeypatch.setattr(publishing, "TOKENS_AT_ONCE", 20)
    requests = Classifier.objects.filter(owner=owner, kind="spam").values_list(
        "rejudging_requests", flat=True
    )
    before = requests.get()
    with django_capture_on_commit_callbacks(execute=True):
        publishing.rebuild_shared()
    assert requests.get() == before + 1


def test_first_lessons_that_commit_just_after_it_is_turned_on_are_shared(settle, monkeypatch):
    user = User.objects.create_user("first")
    publishing.turn(True)
    with monkeypatch.context() as earlier:
        earlier.setattr(outbox, "is_on", lambda: False)
        train(user)
    settle()
    assert shared_discrepancies() == []
