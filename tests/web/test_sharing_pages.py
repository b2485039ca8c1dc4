import pytest
from django.urls import reverse

from mailfilter.models import Door, Profile
from mailfilter.triage.classifier.shared.publishing import turn_and_wait
from mailfilter.triage.classifier.tracing import set_ignored
from mailfilter.triage.mailbox import correcting
from tests.support import sharing
from tests.support.mail import deliver, spam_mail


def test_a_user_is_told_once_it_is_on_until_they_dismiss_it(signed_in):
    signed_in.post(reverse("dismiss-sharing"))
    assert "sharing-notice" not in signed_in.get("/inbox/").text
    turn_and_wait(True)
    assert all("sharing-notice" in signed_in.get(url).text for url in ("/inbox/", "/spam/", "/settings/"))
    assert signed_in.post(reverse("dismiss-sharing"), {"next": "/spam/"}).url == "/spam/"
    assert "sharing-notice" not in signed_in.get("/inbox/").text


def test_a_user_added_later_is_told_too(client, django_user_model):
    turn_and_wait(True)
    client.force_login(django_user_model.objects.create_user("later"))
    assert "sharing-notice" in client.get("/inbox/").text


def test_opting_out_outlasts_saving_other_settings(signed_in):
    signed_in.post(reverse("sharing"))
    assert signed_in.post("/settings/", {"spam_threshold": "4.5"}).status_code == 302
    assert not Profile.objects.get().shares_learning
    signed_in.post(reverse("sharing"), {"shares_learning": "on"})
    assert Profile.objects.get().shares_learning


def test_a_newcomer_is_not_told_that_everything_is_unsure(signed_in):
    sharing.colleagues()
    page = signed_in.get("/spam/").text
    assert "Everything is unsure" not in page and "from-colleagues" in page


@pytest.mark.parametrize("route", ["message", "message-word"])
def test_a_word_that_only_colleagues_taught_says_so(signed_in, owner, route):
    sharing.colleagues()
    url = reverse(route, args=[deliver(owner, spam_mail()).pk])
    page = signed_in.get(url, {"word": "casino"}).text
    assert "leans to spam" in page and "Here it adds +" in page and "Only colleagues have taught" in page
    assert "so it has no say" not in page
    assert route != "message" or ("shared-total" in page and "shared-part" in page)
    set_ignored(owner, "casino", True)
    assert "Here it adds" not in signed_in.get(url, {"word": "casino"}).text


def test_the_verdict_says_when_the_users_label_sets_colleagues_aside(
    signed_in, owner, django_capture_on_commit_callbacks
):
    sharing.colleagues()
    correcting.label(owner, [deliver(owner, spam_mail(1)).pk], "ham", Door.WEB)
    sharing.settle(django_capture_on_commit_callbacks)
    page = signed_in.get(reverse("message", args=[deliver(owner, spam_mail(2)).pk]) + "?why=1").text
    assert "colleagues-aside" in page and "shared-part" not in page
