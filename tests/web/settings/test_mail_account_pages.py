import socket
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext

from mailfilter.imap.errors import Cause
from mailfilter.models import MailAccount
from mailfilter.triage.sync import mail_accounts
from mailfilter.web.settings.mail_failures import advice_on
from mailfilter.web.settings.mail_forms import AccountForm
from tests.support.mail import deliver, make_mail

DETAILS = {"host": "127.0.0.1", "port": "", "encryption": "tls", "username": "ann", "password": " hunter２"}


@pytest.fixture(autouse=True)
def no_connections(monkeypatch):
    monkeypatch.setattr(
        "mailfilter.imap.connection.IMAPClient", lambda *_, **__: pytest.fail("It connected.")
    )
    found = [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", 0))]
    monkeypatch.setattr("mailfilter.imap.networks.socket.getaddrinfo", lambda host, *_, **__: found)


@pytest.fixture
def account(owner):
    return MailAccount.objects.create(owner=owner, host="localhost", username="ann")


def form_with(**typed):
    return AccountForm(QueryDict(urlencode(DETAILS | typed)))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({"host": " imaps://IMAP.example.com:9993/ ", "encryption": "starttls"}, (9993, False)),
        ({"host": "imap://imap.example.com"}, (143, True)),
        (
            {"host": "ｉｍａｐ。example．com：９９３", "port": "９９３", "username": "\u3000ａｎｎ"},
            (993, False),
        ),
        ({"host": "imap.example.com.\u200b", "encryption": "starttls"}, (143, True)),
    ],
)
def test_details_are_read_as_people_paste_them(owner, typed, expected):
    form = form_with(**typed)
    assert form.is_valid(), form.errors
    account = form.account_of(owner)
    assert (account.host, account.username) == ("imap.example.com", "ann")
    assert (account.port, account.uses_starttls) == expected
    assert form.cleaned_data["password"] == DETAILS["password"]


@pytest.mark.parametrize("host", ["", "https://example.com", "a..b", "[", "a:b", "a:1", "a,b", "imaps://"])
def test_what_names_no_one_server_is_refused(host):
    assert list(form_with(host=host, port="993").errors) == ["host"]


@pytest.mark.parametrize(
    ("address", "host", "hint"),
    [
        ("Ann@GMAIL.com", "imap.gmail.com", "app password"),
        ("ann@hotmail.co.jp", "outlook.office365.com", "no passwords"),
        ("ann@firm.onmicrosoft.com", "outlook.office365.com", "no passwords"),
        ("ann@me.com", "imap.mail.me.com", "app-specific password"),
        ("ann@yahoo.co.uk", "imap.mail.yahoo.com", "app password"),
        ("ann＠yahoo.co.jp", "imap.mail.yahoo.co.jp", "Allow IMAP"),
        ("ann@fastmail.fm", "imap.fastmail.com", "app password"),
    ],
)
def test_an_address_fills_in_the_rest(signed_in, owner, address, host, hint):
    part = signed_in.post("/settings/accounts/preset/", {"username": address}).text
    assert f'value="{host}"' in part and hint in part
    form = form_with(username=address, host="")
    assert form.is_valid() and form.account_of(owner).host == host


@pytest.mark.parametrize("address", ["gmail.com", "ann@gmail.com.example", "ann@notgmail.com"])
def test_another_address_leaves_the_form_alone(signed_in, address):
    assert signed_in.post("/settings/accounts/preset/", {"username": address}).status_code == 204


def test_a_password_in_a_pasted_address_is_not_shown_again(signed_in):
    page = signed_in.post("/settings/accounts/", DETAILS | {"host": "imaps://ann:hunter2@example.com"}).text
    assert "Give only the server’s name" in page and "hunter" not in page


@pytest.mark.parametrize("button", [{}, {"test": "1"}])
def test_a_private_address_is_refused_without_a_connection(signed_in, button):
    response = signed_in.post("/settings/accounts/", DETAILS | button)
    assert "private or local address" in response.text
    assert "hunter" not in f"{response.text}{response.cookies}{dict(signed_in.session)}"
    assert response.wsgi_request.sensitive_post_parameters == "__ALL__"
    assert not MailAccount.objects.exists()


@pytest.mark.parametrize("cause", Cause)
def test_the_page_explains_every_cause(signed_in, account, cause):
    mail_accounts.note_failure(account, cause)
    assert advice_on(cause) in signed_in.get(f"/settings/accounts/{account.pk}/").text


@pytest.mark.parametrize(
    ("cause", "tries"), [(Cause.PASSWORD, 1), (Cause.CERTIFICATE, 1), (Cause.DROPPED, 5)]
)
def test_the_inbox_tells_of_a_failure_that_will_not_pass(signed_in, account, cause, tries):
    for _ in range(tries):
        assert "is not syncing" not in signed_in.get("/inbox/").text
        mail_accounts.note_failure(account, cause)
    assert f'href="/settings/accounts/{account.pk}/"' in signed_in.get("/inbox/").text
    mail_accounts.note_success(account)
    assert "is not syncing" not in signed_in.get("/inbox/").text


def test_failing_accounts_add_no_queries_to_a_list(signed_in, owner, django_assert_max_num_queries):
    deliver(owner, make_mail())
    with CaptureQueriesContext(connection) as before:
        signed_in.get("/inbox/")
    limit = len(before)
    for name in "abc":
        MailAccount.objects.create(owner=owner, host="localhost", username=name, failure=Cause.PASSWORD)
    with django_assert_max_num_queries(limit):
        assert signed_in.get("/inbox/").text.count("is not syncing") == 3


def test_the_poll_brings_progress_only_when_it_has_changed(signed_in, account):
    url = f"/settings/accounts/{account.pk}/"
    since = {"since": signed_in.get(url).context["state_stamp"]}
    assert signed_in.get(f"{url}live/", since).status_code == 204
    account.remote_folders.create(name="INBOX", needs_learning=True, learning_done=50, learning_total=1200)
    MailAccount.objects.update(skipped=2)
    page = signed_in.get(f"{url}live/", since).text
    assert "50 of 1,200" in page and "2 messages were skipped" in page


def test_a_folder_is_paired_only_with_the_users_own(signed_in, account, outsider):
    remote = account.remote_folders.create(name="仕事", role="other")
    theirs = outsider.folders.create(name="Theirs")
    for choice, name in [(theirs.pk, None), ("new", "仕事"), ("new", "仕事"), ("", None)]:
        signed_in.post(f"/settings/accounts/folders/{remote.pk}/pair/", {"choice": choice})
        assert account.remote_folders.values_list("folder__name", flat=True).get() == name
