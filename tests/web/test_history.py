import pytest
from django.urls import reverse

from mailfilter.models import Door
from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.classifier.status import model_status
from mailfilter.triage.mailbox import correcting
from mailfilter.triage.transfer.samples import add_samples
from tests.support.mail import deliver, make_mail, train


def entries(client, **query):
    return client.get(reverse("history"), query).context["history"].entries


def test_entries_say_what_was_done_and_whether_it_is_learned(signed_in, owner):
    add_samples(owner)
    correcting.label(owner, [deliver(owner, make_mail("One")).pk], "spam", Door.API)
    correcting.move(owner, [deliver(owner, make_mail("Two")).pk], "archive", Door.WEB)
    (moved, _), (labelled, _), (_, imported) = entries(signed_in)
    assert (moved.teaches, labelled.teaches, labelled.is_pending) == (False, True, True)
    assert imported.door == Door.SAMPLE
    learn_all(owner.pk)
    assert not entries(signed_in)[1][0].is_pending
    page = signed_in.get(reverse("history-entry", args=[labelled.pk])).text
    assert all(text in page for text in ("You marked 1 message as spam", "API", "Learned", "One"))


def test_the_pages_hold_every_action_once_newest_first(signed_in, owner):
    ids = [deliver(owner, make_mail()).pk]
    actions = [correcting.move(owner, ids, place, Door.WEB) for place in ["archive", "trash"] * 16]
    assert [action for action, _ in entries(signed_in) + entries(signed_in, page=2)] == actions[::-1]


@pytest.mark.parametrize(
    ("route", "is_done"),
    [
        ("reset-model", lambda status: not status.spam_labels),
        ("rebuild-model", lambda status: status.is_rebuilding),
    ],
)
def test_starting_again_is_confirmed_first(signed_in, owner, route, is_done):
    train(owner)
    signed_in.get(reverse(route), {"confirmed": "1"})
    signed_in.post(reverse(route))
    assert not is_done(model_status(owner))
    signed_in.post(reverse(route), {"confirmed": "1"})
    assert is_done(model_status(owner))
