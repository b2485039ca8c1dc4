import threading
from dataclasses import replace
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.utils import timezone

from config import oauth
from mailfilter.gateways.imap import database
from mailfilter.imap.errors import ImapFailure
from mailfilter.models import MailAccount
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.sync import mail_accounts, oauth_tokens, signing_in
from tests.support.authorisation import running_authority
from tests.support.dovecot import PASSWORD
from tests.support.mail import ham_mail


@pytest.fixture(scope="module")
def running():
    with running_authority() as authority:
        yield authority


@pytest.fixture
def authority(running, settings, monkeypatch):
    for name, value in running.environment().items():
        monkeypatch.setenv(name, value)
    settings.OAUTH_PROVIDERS = oauth.providers()
    settings.IMAP_CA_FILE = running.dovecot.ca_file
    settings.IMAP_ALLOWED_NETWORKS = [ip_network("127.0.0.0/8"), ip_network("::1")]
    running.grants, running.error, running.on_refresh = [], None, lambda: None
    return running


@pytest.fixture
def mailbox(authority):
    return authority.new_mailbox()


@pytest.fixture
def begin(client, owner):
    client.force_login(owner)
    return lambda address: (
        client.post("/settings/accounts/sign-in/", {"provider": "google", "address": address}).url
    )


@pytest.fixture
def at_microsoft(owner, authority, mailbox):
    begun = signing_in.begin(owner, "microsoft", mailbox.name, "")
    authority.devices[begun.user_code] = mailbox.name
    account, _is_new = signing_in.poll(owner, replace(begun, asked_at=0))
    assert MailAccount.objects.filter(awaits_roles=True).update(awaits_roles=False)
    return account


def test_a_reply_counts_once_and_only_with_its_state(client, authority, mailbox, begin):
    for spoil in [("state=", "state=x"), ("code=", "error=access_denied&x="), ("code=", "code=x")]:
        back = authority.allow(begin(mailbox.name))
        assert "nothing has changed" in client.get(back.replace(*spoil), follow=True).text
        assert "nothing has changed" in client.get(back, follow=True).text
    assert not MailAccount.objects.exists()


def test_signing_in_as_someone_else_connects_nothing(client, authority, mailbox, begin):
    back = authority.allow(begin(mailbox.name), authority.new_mailbox().name)
    assert "this very address" in client.get(back, follow=True).text
    assert not MailAccount.objects.exists()


def test_a_password_account_turns_to_tokens_and_a_revoked_one_loses_nothing(
    client, owner, authority, mailbox, begin, connect, sync
):
    account = connect(mailbox)
    assert not sync(account)
    before = set(owner.messages.values_list("pk", "label", "place"))
    client.get(authority.allow(begin(mailbox.name.upper())))
    oauth_tokens.expire(account)
    assert not sync(account) and authority.grants[-1] == "refresh_token"
    assert (account.provider, account.encrypted_password) == ("google", "")
    stored = str(MailAccount.objects.values().get())
    assert not [token for token in (*authority.access, *authority.refresh) if token in stored]

    authority.revoke()
    mailbox.deliver(ham_mail(1))
    assert [sync(account), sync(account)] == ["token", "signed_out"]
    assert "is not syncing" in client.get("/inbox/").text
    client.get(authority.allow(begin(mailbox.name)))
    assert not sync(account) and account.is_moving
    after = set(owner.messages.values_list("pk", "label", "place"))
    assert before < after and len(after - before) == 1


def test_the_device_flow_waits_and_slows_down_when_told(owner, authority, mailbox):
    begun = signing_in.begin(owner, "microsoft", mailbox.name, "")
    patient, due = replace(begun, interval=600), replace(begun, asked_at=0)
    assert signing_in.poll(owner, patient) == patient and authority.grants == []
    assert signing_in.poll(owner, due).interval == 1
    authority.error = "slow_down"
    assert signing_in.poll(owner, due).interval == 6
    authority.error = "authorization_declined"
    with pytest.raises(Refused, match="declined"):
        signing_in.poll(owner, due)


@pytest.mark.parametrize(
    ("error", "cause"), [("temporarily_unavailable", "unavailable"), ("invalid_client", "app")]
)
def test_a_failed_refresh_keeps_the_token_and_each_rotation_is_stored(
    at_microsoft, authority, sync, error, cause
):
    for authority.error, expected in [(error, cause), (None, ""), (None, "")]:
        oauth_tokens.expire(at_microsoft)
        assert sync(at_microsoft) == expected
    assert authority.grants.count("refresh_token") == 3


@pytest.mark.django_db(transaction=True)
def test_of_two_that_need_a_token_one_refreshes(at_microsoft, authority, monkeypatch):
    got, is_waiting, is_done = [], threading.Event(), threading.Event()

    def second():
        got.append(oauth_tokens.access_token(at_microsoft))
        connection.close()

    other = threading.Thread(target=second)
    monkeypatch.setattr(oauth_tokens.time, "sleep", lambda _: (is_waiting.set(), is_done.wait(30)))
    authority.on_refresh = lambda: (other.start(), is_waiting.wait(10))
    oauth_tokens.expire(at_microsoft)
    first = oauth_tokens.access_token(at_microsoft)
    is_done.set()
    other.join()
    assert got == [first] and authority.grants.count("refresh_token") == 1


def test_the_claim_of_a_dead_process_lapses(at_microsoft, sync):
    oauth_tokens.expire(at_microsoft)
    MailAccount.objects.update(refreshing_until=timezone.now() - timedelta(seconds=1))
    assert not sync(at_microsoft) and at_microsoft.refreshing_until is None


def test_a_token_goes_only_to_its_providers_server(at_microsoft, authority, settings):
    with pytest.raises(Refused):
        mail_accounts.change_server(at_microsoft, MailAccount(host="localhost"), PASSWORD)
    at_microsoft.host, at_microsoft.port = "elsewhere.invalid", 1
    login = mail_accounts.login_for(at_microsoft)
    assert (login.host, login.port) == ("localhost", authority.dovecot.port)
    settings.OAUTH_PROVIDERS = {}
    with pytest.raises(ImapFailure, match="app"):
        mail_accounts.login_for(at_microsoft)


def test_an_endpoint_without_tls_is_refused_at_the_start(monkeypatch):
    monkeypatch.setenv("MAILFILTER_GOOGLE_TOKEN_URL", "http://auth.invalid/token")
    with pytest.raises(ImproperlyConfigured, match="https"):
        oauth.providers()


def test_a_session_holds_no_shared_connection_while_the_provider_answers(
    authority, at_microsoft, sync, monkeypatch
):
    events = []
    oauth_tokens.expire(at_microsoft)
    monkeypatch.setattr(database, "release", lambda: events.append("released"))
    authority.on_refresh = lambda: events.append("asked")
    assert not sync(at_microsoft) and events[:2] == ["released", "asked"]
