import io
import json
from datetime import timedelta

import pytest
from allauth.mfa.models import Authenticator
from django.core.management import call_command
from django.test import Client

from mailfilter.models import StaffAction
from mailfilter.triage.accounts import staffing
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.web.signin import entering
from tests.support.identity import app_code

ASKED, REQUIRED = "/login/second-factor/", "/login/add-second-factor/"
NEW_PASSWORD = {"new_password1": "a long test password", "new_password2": "a long test password"}


def with_password(user, page="/login/"):
    client = Client()
    client.post(page, {"username": user.username, "password": f"{user}'s password"})
    return client


def is_in(client):
    return client.get("/settings/password/").status_code == 200


def add_app(client):
    """Returns the app's key and the recovery codes."""
    key = client.get("/settings/security/app/").context["form"].secret
    page = client.post("/settings/security/app/", {"code": app_code(key)}, follow=True)
    return key, page.context["unused_codes"]


@pytest.fixture
def secrets(owner):
    return add_app(with_password(owner))


def test_the_password_alone_no_longer_opens_and_each_code_works_once(owner, secrets):
    key, codes = secrets
    for code in (app_code(key), codes[0]):
        first, second = with_password(owner), with_password(owner)
        assert not is_in(first)
        assert first.post(ASKED, {"code": code}).url == "/" and is_in(first)
        assert "has been used" in second.post(ASKED, {"code": code}).text and not is_in(second)
    assert list(owner.sign_ins.order_by("pk").values_list("outcome", "second_factor"))[1:] == [
        ("signed_in", "totp"),
        ("wrong_code", ""),
        ("signed_in", "recovery_codes"),
        ("wrong_code", ""),
    ]


def test_wrong_codes_lock_the_account_from_every_address(owner, secrets):
    for number in range(10):
        with_password(owner).post(ASKED, {"code": "no"}, REMOTE_ADDR=f"192.0.2.{number}")
    assert "Too many wrong codes" in with_password(owner).post(ASKED, {"code": secrets[1][0]}).text


@pytest.mark.parametrize("form", [{}, {"credential": "{"}, {"credential": "[1]"}, {"code": "1\0"}])
def test_nonsense_in_place_of_a_factor_is_asked_again(owner, secrets, form):
    client = with_password(owner)
    assert client.post(ASKED, form).status_code == 200 and not is_in(client)


def test_the_secrets_are_encrypted_and_a_changed_key_is_explained(owner, secrets, settings):
    stored = json.dumps(list(Authenticator.objects.values_list("data", flat=True)))
    assert secrets[0] not in stored and stored.count('"gAAAA') == 2
    settings.SECRET_KEY = "another"
    page = with_password(owner).post(ASKED, {"code": app_code(secrets[0])}, follow=True)
    assert "secret key has changed" in page.text


def test_it_guards_the_admin_which_shows_none_of_its_tables(outsider):
    key, _ = add_app(with_password(outsider))
    client = with_password(outsider, "/admin/login/")
    assert client.get("/admin/").status_code == 302
    assert client.post(ASKED, {"code": app_code(key)}).url == "/admin/"
    assert {app["app_label"] for app in client.get("/admin/").context["app_list"]} == {"auth", "mailfilter"}


def test_it_guards_a_link_that_sets_the_password(client, owner, outsider, secrets):
    owner.refresh_from_db()
    link = staffing.reset_password(outsider, owner).path
    assert client.post(client.get(link).url, NEW_PASSWORD).url == ASKED and not is_in(client)
    client.post(ASKED, {"code": secrets[1][0]})
    assert is_in(client)


def test_someone_disabled_between_password_and_code_stays_out(owner, outsider, secrets):
    client = with_password(owner)
    staffing.disable(outsider, owner)
    assert "is disabled" in client.post(ASKED, {"code": secrets[1][0]}, follow=True).text
    staffing.enable(outsider, owner)
    assert not is_in(client)


def test_an_invited_user_must_add_one_where_everyone_must(client, outsider):
    with_password(outsider).post("/dashboard/users/sign-ins/", {"second_factor_for": "everyone"})
    assert StaffAction.objects.get().kind == "factor_for_everyone"
    link = staffing.add_user(outsider, "aiko")[1].path
    assert client.post(client.get(link).url, NEW_PASSWORD, follow=True).redirect_chain[-1][0] == REQUIRED
    add_app(client)
    assert is_in(client)


def test_requiring_it_of_staff_holds_in_open_sessions_and_the_admin(owner, outsider):
    user, staff = with_password(owner), with_password(outsider)
    staffing.set_sign_in_policy(outsider, "staff", makes_accounts=False)
    assert {staff.get(page).url for page in ("/admin/", "/dashboard/", "/export/")} == {REQUIRED}
    assert staff.post("/settings/tokens/", {"name": "x"}).url == REQUIRED
    assert staff.get("/live/", headers={"HX-Request": "true"})["HX-Redirect"] == REQUIRED
    token = {"Authorization": f"Bearer {issue_token(outsider, 'made earlier')}"}
    assert staff.get("/api/v1/model/", headers=token).status_code == 200
    assert is_in(user)


def test_a_first_factor_ends_the_sessions_that_had_only_the_password(
    owner, django_capture_on_commit_callbacks
):
    thief, client = with_password(owner), with_password(owner)
    with django_capture_on_commit_callbacks(execute=True):
        add_app(client)
    assert is_in(client) and not is_in(thief)


def test_staff_require_and_reset_it_and_the_user_is_told(owner, outsider):
    staff, phone = with_password(outsider), with_password(owner)
    add_app(phone)
    for action in ("require-factor", "reset-factor"):
        staff.post(f"/dashboard/users/{owner.pk}/{action}/")
    assert phone.get("/inbox/").url == "/login/?next=/inbox/"
    client = with_password(owner)
    assert "outsider reset your second factor" in client.get("/inbox/", follow=True).text and not is_in(
        client
    )
    staff.post(f"/dashboard/users/{owner.pk}/waive-factor/")
    assert is_in(client)


def test_ones_own_is_reset_only_from_the_command_line(outsider):
    client = with_password(outsider)
    add_app(client)
    client.post(f"/dashboard/users/{outsider.pk}/reset-factor/")
    assert not is_in(with_password(outsider))
    call_command("reset_second_factor", "outsider", stdout=io.StringIO())
    assert is_in(with_password(outsider))


def test_changing_it_takes_a_recent_sign_in(owner, monkeypatch):
    client = with_password(owner)
    add_app(client)
    monkeypatch.setattr(entering, "RECENT", timedelta(0))
    for page in ("codes", "codes/download", "passkeys"):
        assert client.get(f"/settings/security/{page}/").url == f"/login/?next=/settings/security/{page}/"
    for page in ("codes/new", "app/remove"):
        assert client.post(f"/settings/security/{page}/").url.startswith("/login/")
    monkeypatch.undo()
    client.post("/settings/security/app/remove/")
    assert is_in(with_password(owner))
