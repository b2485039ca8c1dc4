"""Walks every web route, so a new one is covered as soon as it exists."""

import io

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from mailfilter.models import Door, Lesson, MailAccount
from mailfilter.triage.accounts import api_tokens
from mailfilter.triage.mailbox import correcting, folders, rules
from mailfilter.triage.transfer import samples, uploads
from mailfilter.web.urls import urlpatterns
from tests.support.mail import deliver, make_mail

AS_FILE = b"Content-Disposition: inline; filename=note.txt\n"
SECRET = "zanzibar"
PUBLIC = {"login", "account_login", "logout", "setup", "set-password", "digest-rescue"}


@pytest.fixture
def routes(owner):
    """Each route's name, its address among the owner's things, and whether it names one of them."""
    message = deliver(owner, AS_FILE + make_mail(SECRET, SECRET, f"{SECRET} <{SECRET}@example.com>"))
    samples.add_samples(owner)
    account = MailAccount.objects.create(owner=owner, host="localhost", username=SECRET)
    # A route with a new kind of argument fails here until the owner is given such a thing.
    arguments = {
        "message_id": message.pk,
        "number": 1,
        "pk": 1,
        "lesson_id": Lesson.objects.filter(classifier__owner=owner).first().pk,
        "action_id": correcting.label(owner, [message.pk], "ham", Door.WEB).pk,
        "import_id": uploads.upload(owner, [(f"{SECRET}.eml", io.BytesIO(b""))]).pk,
        "place": "inbox",
        "name": "starred",
        "category": "updates",
        "rule_id": rules.add_rule(owner, "block", "domain", f"{SECRET}.example").pk,
        "token_id": api_tokens.find_token(api_tokens.issue_token(owner, SECRET)).pk,
        "folder_id": folders.create_folder(owner, SECRET).pk,
        "account_id": account.pk,
        "remote_id": account.remote_folders.create(name=SECRET, role="other").pk,
        "key": "not-the-key",
        "uidb64": urlsafe_base64_encode(str(owner.pk).encode()),
        "token": "not-the-token",
    }
    found = []
    for route in urlpatterns:
        kwargs = {name: arguments[name] for name in route.pattern.regex.groupindex}
        is_owners = any(name.endswith("_id") for name in kwargs)
        found.append((route.name, reverse(route.name, kwargs=kwargs), is_owners))
    return found


def stored_rows():
    models = apps.get_app_config("mailfilter").get_models()
    return {(model.__name__, row.pop("pk")): row for model in models for row in _rows(model)}


def _rows(model):
    return model.objects.values("pk", *(field.attname for field in model._meta.concrete_fields))


def visit(client, url):
    return [client.get(url), client.post(url, {"label": "spam"})]


@pytest.mark.slow
def test_another_user_even_staff_gets_nothing_and_changes_nothing(client, routes, django_user_model):
    before = stored_rows()
    outsider = django_user_model.objects.create_superuser("outsider")
    for name, url, is_owners in routes:
        client.force_login(outsider)
        for response in visit(client, url):
            assert SECRET.encode() not in response.getvalue(), name
            assert not is_owners or response.status_code in (404, 405), name
    after = stored_rows()
    assert {key: after.get(key) for key in before} == before


def test_a_visitor_is_sent_to_sign_in_and_changes_nothing(client, routes):
    before = stored_rows()
    for name, url, _ in routes:
        for response in visit(client, url):
            assert SECRET.encode() not in response.getvalue(), name
            assert name in PUBLIC or response.url.startswith(reverse("login")), name
    assert stored_rows() == before


def test_the_owner_finds_what_the_others_were_refused(signed_in, routes):
    responses = [signed_in.get(url) for _, url, is_owners in routes if is_owners]
    assert all(response.status_code in (200, 204, 405) for response in responses)
    assert any(SECRET.encode() in response.getvalue() for response in responses)
