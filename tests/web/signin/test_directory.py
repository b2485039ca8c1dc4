from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from django.utils import timezone

from config import sign_in as configuration
from mailfilter.models import StaffAction
from mailfilter.triage.accounts import staffing
from mailfilter.triage.accounts.api_tokens import issue_token
from tests.support.identity import DirectoryServer
from tests.support.services import free_port

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module")
def slapd(tmp_path_factory):
    people = {"owner": "staff", "outsider": "staff", "aiko": "staff", "guest": "visitor"}
    server = DirectoryServer(tmp_path_factory.mktemp("slapd"), **people)
    with server.running():
        yield server


@pytest.fixture(autouse=True)
def configure(slapd, settings, monkeypatch):
    def configure(**changes):
        for name, value in (
            slapd.environment | {f"MAILFILTER_LDAP_{k}": v for k, v in changes.items()}
        ).items():
            monkeypatch.setenv(name, str(value))
        settings.LDAP_DIRECTORY = configuration.directory()

    backend = "mailfilter.web.signin.directory.DirectoryBackend"
    settings.AUTHENTICATION_BACKENDS = [*settings.AUTHENTICATION_BACKENDS, backend]
    configure()
    return configure


def sign_in(name, password=None, client=None):
    password = f"{name.lower()} in the directory" if password is None else password
    return (client or Client()).post("/login/", {"username": name, "password": password})


def test_a_directory_password_opens_the_account_of_that_name(client, owner):
    assert [sign_in("owner", wrong).status_code for wrong in ("wrong", "")] == [200, 200]
    assert sign_in("own*", "owner in the directory").status_code == 200
    assert sign_in("Owner", client=client).url == "/"
    assert client.get("/inbox/").context["user"] == owner
    assert sign_in("owner", "owner's password").url == "/"
    assert list(owner.sign_ins.order_by("pk").values_list("outcome", "method")) == [
        ("wrong_password", "password"),
        ("signed_in", "ldap"),
        ("signed_in", "password"),
    ]


def test_staff_decide_whether_new_people_get_accounts(configure, outsider, client):
    configure(FILTER="(employeeType=staff)")
    assert "no account for aiko" in sign_in("aiko").text
    staffing.set_sign_in_policy(outsider, "nobody", makes_accounts=True)
    assert (sign_in("AIKO", client=client).status_code, sign_in("guest").status_code) == (302, 200)
    aiko = User.objects.exclude(pk=outsider.pk).get()
    assert (aiko.username, aiko.is_staff, aiko.has_usable_password()) == ("aiko", False, False)
    assert StaffAction.objects.get(user=aiko).staff_name == "the directory"
    assert "not your user name" in client.post("/settings/data/", {"name": "ben"}).text
    client.post("/settings/data/", {"name": "aiko"})
    assert User.objects.get() == outsider


def test_an_entry_with_a_superusers_name_does_not_own_the_site(outsider):
    assert "cannot be opened with a directory password" in sign_in("outsider").text


def test_a_disabled_user_is_out(client, owner, outsider):
    sign_in("owner", client=client)
    staffing.disable(outsider, owner)
    assert client.get("/inbox/").url.startswith("/login/")
    assert sign_in("owner").status_code == 200


def test_someone_who_can_no_longer_sign_in_loses_their_session_and_tokens(client, outsider):
    aiko = staffing.add_user(outsider, "aiko")[0]
    bearer = {"Authorization": f"Bearer {issue_token(aiko, 'Phone')}"}
    assert Client().get("/api/v1/me/", headers=bearer).status_code == 200
    sign_in("aiko", client=client)
    assert client.session.get_expiry_age(modification=timezone.now() + timedelta(days=1)) <= 0
    User.objects.update(last_login=timezone.now() - timedelta(days=31))
    paused = Client().get("/api/v1/me/", headers=bearer)
    assert paused.status_code == 401 and "paused" in paused.json()["detail"]
    sign_in("aiko")
    assert Client().get("/api/v1/me/", headers=bearer).status_code == 200


def test_a_user_is_told_that_staff_came_in_by_a_link_however_long_ago(client, outsider):
    aiko = staffing.add_user(outsider, "aiko")[0]
    staff = Client()
    form = staff.get(staffing.reset_password(outsider, aiko).path).url
    staff.post(form, dict.fromkeys(["new_password1", "new_password2"], "a fresh phrase 1"))
    User.objects.update(date_joined=timezone.now() - timedelta(days=40))
    StaffAction.objects.update(created_at=timezone.now() - timedelta(days=30))
    sign_in("aiko", client=client)
    page = client.get("/inbox/").text
    assert "outsider reset your password" in page and "A link set a password" in page
    sign_in("aiko", client=client)
    page = client.get("/inbox/").text
    assert "outsider reset your password" not in page and "A link set a password" not in page


def test_a_required_second_factor_holds(client, owner, outsider):
    staffing.require_second_factor(outsider, owner)
    sign_in("owner", client=client)
    assert client.get("/inbox/").url == "/login/add-second-factor/"


def test_all_spellings_of_a_name_are_locked_out_together(owner):
    for name in ["owner", "Owner", "OWNER", "oWner", "owneR"] * 2:
        sign_in(name, "wrong")
    assert sign_in("OWner").status_code == 429


def test_while_the_directory_is_down_the_page_says_so_and_the_sites_own_passwords_work(configure, owner):
    configure(URL=f"ldap://127.0.0.1:{free_port()}")
    assert "directory could not be asked" in sign_in("owner").text
    assert sign_in("owner", "owner's password").status_code == 302


def test_tls_needs_a_certificate_that_is_trusted(configure, slapd, owner):
    configure(URL=f"ldaps://127.0.0.1:{slapd.tls_port}")
    assert "directory could not be asked" in sign_in("owner").text
    for url in (f"ldaps://127.0.0.1:{slapd.tls_port}", f"ldap://127.0.0.1:{slapd.port}"):
        configure(URL=url, CA_FILE=slapd.certificate)
        assert sign_in("owner").status_code == 302


def test_a_password_never_leaves_the_machine_in_the_clear(configure, settings):
    configure(URL="ldap://ldap.example.org")
    assert settings.LDAP_DIRECTORY["start_tls"]


@pytest.mark.parametrize("change", [{"URL": "ldap.example.org"}, {"BASE": ""}, {"FILTER": "cn=a"}])
def test_a_bad_setting_is_named(configure, change):
    with pytest.raises(ImproperlyConfigured, match=f"MAILFILTER_LDAP_{next(iter(change))}"):
        configure(**change)
