import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from mailfilter.models import Door, SharedCount, Sharer, StaffAction
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.classifier.shared.colleagues import is_on
from mailfilter.triage.classifier.shared.publishing import finish_sharing
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from mailfilter.triage.operations.sharing_figures import sharing_figures, sharing_users
from tests.support import sharing
from tests.support.mail import deliver, ham_mail, spam_mail, train

TAB, TURN = "/dashboard/sharing/", "/dashboard/sharing/turn/"


@pytest.fixture
def staff(client, outsider):
    client.force_login(outsider)
    return client


def logged():
    return list(StaffAction.objects.order_by("pk").values_list("kind", flat=True))


def test_it_is_suggested_to_several_users_and_each_turn_is_logged_once(staff, owner):
    assert "sharing-suggestion" not in staff.get("/dashboard/").text
    for user in (owner, User.objects.create_user("third")):
        train(user)
    assert "sharing-suggestion" in staff.get("/dashboard/").text
    for _again in range(2):
        staff.post(TURN, {"state": "on"})
    finish_sharing()
    assert "2 / 3" in staff.get(TAB).text and "sharing-suggestion" not in staff.get("/dashboard/").text
    assert staff.post(TURN).status_code == 400 and is_on()
    staff.post(TURN, {"state": "off"})
    finish_sharing()
    assert logged() == ["sharing_on", "sharing_off"] and not SharedCount.objects.exists()


def test_only_staff_may_look_or_act(client, owner):
    client.force_login(owner)
    replies = [client.get(TAB), client.post(TURN, {"state": "on"})]
    replies += [
        client.post(reverse(f"dashboard-{name}", args=[owner.pk])) for name in ("leave-out", "let-back")
    ]
    assert {reply.status_code for reply in replies} == {403} and not is_on() and not logged()


def test_spam_is_counted_for_a_user_only_until_they_teach(owner):
    sharing.colleagues()
    for raw in (spam_mail(1), spam_mail(1), spam_mail(2), ham_mail()):
        deliver(owner, raw)
    receive_all(owner, [Arrival(read(ham_mail(5)), "ham")], Door.IMPORT)
    assert deliver(owner, spam_mail(3)).verdict == "spam"
    assert sharing_figures().caught_for_newcomers == 2


def test_one_who_labels_the_wrong_way_round_comes_first_and_can_be_left_out(staff, owner):
    sharing.colleagues(3)
    wrong = [(make(n), label) for n in range(40) for make, label in ((spam_mail, "ham"), (ham_mail, "spam"))]
    receive_all(owner, [Arrival(read(raw), label) for raw, label in wrong], Door.IMPORT)
    finish_sharing()
    first, *others = sharing_users()
    assert first.user == owner and first.disagreement.share > 0.9
    assert all(row.disagreement.compared and row.disagreement.share < 0.1 for row in others)

    assert "left-out-users" in staff.post(reverse("dashboard-leave-out", args=[owner.pk]), follow=True).text
    finish_sharing()
    assert not Sharer.objects.filter(pk=owner.pk).exists()
    theirs = type(staff)()
    theirs.force_login(owner)
    assert "is-left-out" in theirs.get(reverse("sharing")).text

    staff.post(reverse("dashboard-let-back", args=[owner.pk]))
    finish_sharing()
    assert Sharer.objects.filter(pk=owner.pk).exists() and logged() == ["leave_out", "let_back"]
