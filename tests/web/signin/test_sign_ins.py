import subprocess
import sys
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from mailfilter.models import SignIn
from mailfilter.triage.accounts import digests, staffing
from mailfilter.triage.operations.tidying import tidy
from tests.support.mail import deliver, spam_mail
from tests.support.site import ROOT

FIREFOX = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0"


def sign_in(name="owner", password="owner's password", **request):
    client = Client(**request)
    client.post("/login/", {"username": name, "password": password})
    return client


def test_a_user_sees_their_own_sign_ins_and_ends_their_other_sessions(signed_in, outsider):
    """`signed_in` has left no record, like a session from an earlier release."""
    other = sign_in("outsider", "outsider's password", REMOTE_ADDR="192.0.2.9")
    laptop, here = sign_in(REMOTE_ADDR="192.0.2.1", HTTP_USER_AGENT=FIREFOX), sign_in()
    sign_in(password="wrong", HTTP_USER_AGENT="<b>")
    page = here.get("/settings/security/").text
    for shown in (
        "192.0.2.1",
        "Firefox, Windows",
        "Wrong password",
        "Still signed in",
        "2 other browsers",
        "&lt;b&gt;",
    ):
        assert shown in page
    assert "192.0.2.9" not in page
    here.post("/settings/security/sign-out-others/")
    assert [one.get("/inbox/").status_code for one in (signed_in, laptop, here, other)] == [
        302,
        302,
        200,
        200,
    ]
    assert "192.0.2.1" in other.get("/dashboard/users/sign-ins/").text
    assert here.get("/dashboard/users/sign-ins/").status_code == 403


def test_an_unknown_name_is_not_kept_and_a_lock_out_is_kept_once(owner):
    sign_in("my secret password")
    for _ in range(13):
        sign_in(password="wrong")
    outcomes = SignIn.objects.order_by("pk").values_list("outcome", flat=True)
    assert list(outcomes) == ["wrong_password"] * 9 + ["locked_out"]


def test_signing_in_clears_the_count_of_wrong_passwords(django_user_model):
    user = django_user_model.objects.create_user("Aiko", password="right")
    for password in (["wrong"] * 6 + ["right"]) * 2:
        sign_in("Aiko", password)
    assert user.sign_ins.filter(outcome="signed_in").count() == 2


def test_old_sign_ins_are_removed(owner):
    sign_in()
    SignIn.objects.update(created_at=timezone.now() - timedelta(days=91))
    sign_in()
    tidy()
    assert SignIn.objects.count() == 1


def test_a_site_that_uses_none_of_it_loads_none_of_the_heavy_libraries():
    script = "import django, sys; django.setup(); django.core.management.call_command('check'); "
    script += "sys.exit(', '.join({'fido2', 'jwt', 'ldap', 'qrcode'} & set(sys.modules)) or 0)"
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_a_disabled_users_links_stop_working(client, owner, outsider):
    rescue = digests.rescue_link(deliver(owner, spam_mail(1)))
    link = staffing.reset_password(outsider, owner).path
    assert (client.get(rescue).status_code, client.get(link).status_code) == (200, 302)
    staffing.disable(outsider, owner)
    assert client.post(rescue).status_code == 404
    assert "no longer works" in client.get(link).text
