import pytest
from django.template.loader import render_to_string
from django.test import Client
from django.urls import reverse

from mailfilter.triage.accounts.first_admin import setup_key

pytestmark = pytest.mark.django_db
ACCOUNT = {"username": "first", "password1": "a long test password", "password2": "a long test password"}


def test_the_setup_link_makes_one_admin_and_then_closes(client, django_user_model):
    url = reverse("setup", kwargs={"key": setup_key()})
    assert "one-time link" in client.get("/login/").text
    assert "Your inbox is empty" in client.post(url, ACCOUNT, follow=True).text
    assert client.post(url, ACCOUNT | {"username": "second"}).status_code == 404
    assert django_user_model.objects.get().is_superuser
    assert "one-time link" not in client.get("/login/").text


def test_a_wrong_key_claims_nothing(client, django_user_model):
    assert client.post("/setup/wrong/", ACCOUNT).status_code == 404
    assert not django_user_model.objects.exists()


def test_signing_out_ends_the_session(signed_in):
    signed_in.post("/logout/")
    assert signed_in.get("/inbox/").url == "/login/?next=/inbox/"


def test_an_ended_session_leaves_the_page_instead_of_filling_part_of_it(client):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/spam/"}
    assert client.get("/live/", headers=headers)["HX-Redirect"] == "/login/?next=/spam/"


def test_errors_have_pages_of_their_own(client):
    assert "There is nothing here" in client.get("/nowhere/").text
    assert "form has expired" in Client(enforce_csrf_checks=True).post("/login/").text
    assert "Something went wrong" in render_to_string("500.html")
    assert "cannot open" in render_to_string("403.html")
