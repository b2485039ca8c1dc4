"""Walks every page and route as a curious user and as staff, while the shared model is on."""

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, reverse

from mailfilter.api import urls as api_urls
from mailfilter.models import Door, Message
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.triage.classifier.classifying import classify
from mailfilter.triage.mailbox import correcting
from mailfilter.web import urls as web_urls
from mailfilter.web.dashboard import urls as dashboard_urls
from tests.support import sharing
from tests.support.mail import deliver, make_mail, spam_mail

SUBJECT, ONE_HAS, IN_GOOD_MAIL, NOBODY_HAS = "quixotic", "zanzibar", "ourmerger", "xylograph"
PRIVATE = (ONE_HAS, IN_GOOD_MAIL)


@pytest.fixture(params=["user", "staff"])
def curious(request, db):
    return User.objects.create_user(
        "curious", is_staff=request.param == "staff", is_superuser=request.param == "staff"
    )


@pytest.fixture
def teach(db, django_capture_on_commit_callbacks):
    def teach(user, raw, label):
        message = deliver(user, raw)
        correcting.label(user, [message.pk], label, Door.WEB)
        sharing.settle(django_capture_on_commit_callbacks)
        return message

    return teach


@pytest.fixture
def colleagues(teach):
    users = sharing.colleagues(3)
    teach(users[0], make_mail(SUBJECT, f"{ONE_HAS} casino", "a@one.example"), "spam")
    for user in users:
        teach(user, make_mail(SUBJECT, IN_GOOD_MAIL, "b@two.example"), "ham")
    return users


def routes(patterns):
    for pattern in patterns:
        yield from routes(pattern.url_patterns) if isinstance(pattern, URLResolver) else [pattern]


def walk(user, message, asked):
    """Each route's name and reply, as it stands and asked about each of these words."""
    client = Client(headers={"Authorization": f"Bearer {issue_token(user, 'walk')}"})
    client.force_login(user)
    words = {"place": "spam", "name": "starred", "key": "x", "uidb64": "x", "token": "x", "number": 1}
    words["category"] = "people"
    colleague = User.objects.get(username="colleague0")
    for prefix, urls in (("", web_urls), ("", dashboard_urls), ("api:", api_urls)):
        for route in routes(urls.urlpatterns):
            if route.name in ("schema", "unknown", "dashboard-chart"):
                continue
            ids = words | {"message_id": message.pk, "user_id": colleague.pk}
            kwargs = {name: ids.get(name, 1) for name in route.pattern.regex.groupindex}
            url = reverse(prefix + route.name, kwargs=kwargs)
            yield route.name, client.get(url)
            if route.name in ("message", "message-word", "word", "counts", "lessons"):
                for word in asked:
                    query = {"token": word} if prefix else {"token": word, "word": word, "clues": "all"}
                    yield route.name, client.get(url, query)


def assert_nothing_comes_out(user, message, words, secrets):
    for name, reply in walk(user, message, words):
        body = reply.getvalue().decode(errors="replace")
        assert reply.status_code < 500 and not any(secret in body for secret in secrets), name
        # Staff manage accounts by name, on pages that show no word.
        if name.startswith("dashboard"):
            assert "casino" not in body, name
        else:
            assert not any(f"colleague{number}" in body for number in range(3)), name
        assert "casino" in words or "word-shared" not in body, name


@pytest.mark.slow
def test_no_name_subject_or_private_word_comes_out(curious, colleagues):
    for message in (deliver(curious, spam_mail()), Message.objects.filter(subject=SUBJECT).earliest("pk")):
        assert_nothing_comes_out(curious, message, ["casino"], [SUBJECT, *PRIVATE])


@pytest.mark.slow
@pytest.mark.parametrize("label", ["", "spam", "ham"])
def test_a_private_word_looks_like_one_that_nobody_has_even_once_taught(curious, colleagues, teach, label):
    words = [*PRIVATE, NOBODY_HAS]
    if label:
        teach(curious, make_mail("Probe", " ".join(words), "c@three.example"), label)
    message = deliver(curious, make_mail("Again", " ".join([*words, "casino"]), "d@four.example"))
    api = Client(headers={"Authorization": f"Bearer {issue_token(curious, 'test')}"})
    explanation = api.get(f"/api/v1/messages/{message.pk}/explanation/").json()
    terms = {one.pop("token"): one for one in explanation["contributions"]}
    assert terms["casino"]["shared"] > 0 == terms[NOBODY_HAS]["shared"]
    assert terms[ONE_HAS] == terms[IN_GOOD_MAIL] == terms[NOBODY_HAS]
    assert len({api.get("/api/v1/model/counts/", {"token": word}).text for word in words}) == 1
    assert len({classify(curious, make_mail("Ask", word)).log_odds for word in words}) == 1
    assert_nothing_comes_out(curious, message, PRIVATE, [SUBJECT])
