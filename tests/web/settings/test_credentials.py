import pytest
from django.test import Client
from django.urls import reverse

from mailfilter.triage.accounts.api_tokens import find_token, issue_token

NEW = {"new_password1": "a quite new phrase", "new_password2": "a quite new phrase"}


def test_a_new_password_signs_out_only_the_other_browsers(signed_in, owner):
    other = Client()
    other.force_login(owner)
    signed_in.post(reverse("password"), NEW | {"old_password": "owner's password"})
    owner.refresh_from_db()
    assert owner.check_password(NEW["new_password1"])
    assert [one.get(reverse("settings")).status_code for one in (signed_in, other)] == [200, 302]


def test_a_wrong_old_password_changes_nothing(signed_in, owner):
    assert "entered incorrectly" in signed_in.post(reverse("password"), NEW | {"old_password": "no"}).text
    owner.refresh_from_db()
    assert owner.check_password("owner's password")


def test_a_token_is_shown_once_and_kept_nowhere(signed_in, owner):
    session = dict(signed_in.session)
    page = signed_in.post(reverse("api-tokens"), {"name": "Phone"})
    secret = page.context["secret"]
    assert secret in page.text
    assert find_token(secret).owner == owner
    assert "no-store" in page["Cache-Control"]
    assert dict(signed_in.session) == session
    assert set(page.cookies) <= {"csrftoken"}
    assert secret not in signed_in.get(reverse("api-tokens")).text


def test_a_token_needs_a_name_that_fits(signed_in, owner):
    assert "at most 100" in signed_in.post(reverse("api-tokens"), {"name": "x" * 101}).text
    assert not owner.api_tokens.exists()


def test_a_revoked_token_stops_working(signed_in, owner):
    secret = issue_token(owner, "Phone")
    signed_in.post(reverse("revoke-token", args=[find_token(secret).pk]))
    assert find_token(secret) is None


@pytest.mark.parametrize("ticked", [{"revokes_tokens": "on"}, {}])
def test_a_new_password_revokes_tokens_unless_the_box_is_cleared(signed_in, owner, ticked):
    secret = issue_token(owner, "Phone")
    assert "checked" in str(signed_in.get(reverse("password")).context["form"]["revokes_tokens"])
    assert signed_in.post(reverse("password"), NEW | ticked | {"old_password": "owner's password"}).url
    assert (find_token(secret) is None) == bool(ticked)
