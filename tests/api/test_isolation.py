"""Walks every route, so a new one is covered as soon as it is listed in `urls`.

A new kind of id needs a row of the owner's in `ids`, and a new kind of body an example in `bodies`.
"""

from io import BytesIO

import pytest
from django.apps import apps
from django.test import Client
from django.urls import URLResolver, reverse

from mailfilter.api.urls import urlpatterns
from mailfilter.models import Door, Lesson
from mailfilter.triage.accounts.api_tokens import find_token, issue_token
from mailfilter.triage.classifier.tracing import set_ignored
from mailfilter.triage.mailbox.correcting import label, move
from mailfilter.triage.mailbox.folders import create_folder
from mailfilter.triage.mailbox.rules import add_rule
from mailfilter.triage.transfer.uploads import upload
from tests.api.client import ApiClient
from tests.support.mail import SPAM_WORDS, deliver, make_mail, spam_mail, train

PUBLIC = {"schema", "docs", "docs-script", "root", "unknown"}
METHODS = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"]
AS_FILE = b"Content-Disposition: inline; filename=note.txt\n"
SECRET = "confidential"


def routes(patterns):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns)
        elif pattern.name not in PUBLIC:
            yield pattern


every_route = pytest.mark.parametrize("route", list(routes(urlpatterns)), ids=lambda route: route.name)


@pytest.fixture
def ids(owner):
    """An id of the owner's for each parameter that a route may have."""
    train(owner)
    message = deliver(owner, AS_FILE + make_mail(SECRET, SECRET, f"{SECRET} <{SECRET}@example.com>"))
    action = label(owner, [message.pk], "ham", Door.WEB)
    folder = create_folder(owner, SECRET)
    move(owner, [message.pk], folder, Door.WEB)
    set_ignored(owner, SECRET, True)
    return {
        "message_id": message.pk,
        "number": 1,
        "token_id": find_token(issue_token(owner, SECRET)).pk,
        "action_id": action.pk,
        "folder_id": folder.pk,
        "rule_id": add_rule(owner, effect="block", scope="domain", value=f"{SECRET}.example").pk,
        "import_id": upload(owner, [(SECRET, BytesIO(spam_mail(7)))]).pk,
        "lesson_id": Lesson.objects.earliest("pk").pk,
    }


def bodies(ids):
    return [
        spam_mail(),
        {"label": "spam"},
        {"confirm": True},
        {"operation": "label", "label": "spam", "ids": [ids["message_id"]]},
        {"operation": "delete", "filter": {"q": SECRET}, "forget": True},
    ]


def replies(client, route, ids):
    url = reverse(f"api:{route.name}", kwargs={name: ids[name] for name in route.pattern.converters})
    api = ApiClient(client)
    url = f"http://testserver{url}?token={SPAM_WORDS[0]}"
    return [
        api.send(method, url, body)
        for method in METHODS
        for body in (bodies(ids) if method.startswith("P") else [b""])
    ]


def every_row():
    models = apps.get_app_config("mailfilter").get_models()
    return {(model, repr(row)) for model in models for row in model.objects.values_list()}


def test_an_anonymous_client_gets_nothing_and_changes_nothing(ids):
    before = every_row()
    for route in routes(urlpatterns):
        assert {reply.status_code for reply in replies(Client(), route, ids)} == {401}, route.name
    assert every_row() == before


@pytest.mark.parametrize("scope", ["classify", "read"])
def test_a_narrower_token_is_refused_on_every_route_and_changes_nothing(ids, owner, scope):
    secret = issue_token(owner, "narrow", scope)
    find_token(secret)  # notes its first use
    client, before = Client(headers={"Authorization": f"Bearer {secret}"}), every_row()
    for route in routes(urlpatterns):
        for reply in replies(client, route, ids) if route.name != "classify" else []:
            may = scope == "read" and reply.request["REQUEST_METHOD"] in ("GET", "HEAD", "OPTIONS")
            assert (reply.status_code != 403) == may, route.name
    assert {row for row in every_row() ^ before if row[0].__name__ != "Profile"} == set()
    assert ApiClient(client).send("POST", "classify/", spam_mail()).status_code == 200


@pytest.mark.slow
@every_route
def test_another_user_even_staff_gets_nothing_of_the_owners_and_changes_none_of_it(
    route, ids, django_user_model
):
    before = every_row()
    other = django_user_model.objects.create_superuser("other")
    client = Client(headers={"Authorization": f"Bearer {issue_token(other, 'other')}"})
    answers = replies(client, route, ids)
    statuses = {reply.status_code for reply in answers} - {405}
    if route.pattern.converters:
        assert statuses == {404}
    else:
        assert min(statuses) < 300, "no request was valid, so nothing was shown"
    assert not any(SECRET.encode() in reply.getvalue() for reply in answers)
    assert before <= every_row()


def test_another_user_cannot_name_the_owners_rows_in_a_query_or_a_body(ids, outsider):
    api = ApiClient(Client(headers={"Authorization": f"Bearer {issue_token(outsider, 'other')}"}))
    own = deliver(outsider, spam_mail()).pk
    for method, route, body in [
        ("GET", f"messages/?folder={ids['folder_id']}", b""),
        ("GET", f"messages/?action={ids['action_id']}", b""),
        ("GET", f"messages/?q=in:{SECRET}", b""),
        ("PATCH", f"messages/{own}/", {"folder": ids["folder_id"]}),
        ("POST", "messages/bulk/", {"operation": "move", "ids": [own], "folder": ids["folder_id"]}),
    ]:
        assert api.send(method, route, body).status_code == 400
    for route in ["actions/", "folders/", "rules/", "imports/", f"model/lessons/?token={SPAM_WORDS[0]}"]:
        assert api.get(route)["results"] == []


def test_another_users_model_knows_nothing_of_the_owners(ids, outsider):
    api = ApiClient(Client(headers={"Authorization": f"Bearer {issue_token(outsider, 'other')}"}))
    assert not any(api.get("model/").values())
    assert api.send("POST", "classify/", spam_mail()).json()["log_odds"] == 0
    # The owner has these very bytes, and a 200 would say so.
    assert api.send("POST", "messages/", spam_mail(1000)).status_code == 201
