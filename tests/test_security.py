import http.client
import logging
import secrets
import sys
from itertools import cycle
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from config.logs import DiscreetFormatter
from mailfilter.triage.accounts.api_tokens import issue_token
from mailfilter.triage.core import rate_limits
from tests.support.mail import make_mail
from tests.support.site import Site


def test_behind_a_tls_proxy_the_deploy_check_is_clean_and_plain_http_is_redirected(tmp_path):
    def get(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", site.port)
        connection.request("GET", path, headers={"Host": "mail.example.com", **headers})
        return connection.getresponse()

    documented = {
        "MAILFILTER_URL": "https://mail.example.com/",
        "MAILFILTER_HSTS_PRELOAD": "on",
        "MAILFILTER_SECRET_KEY": secrets.token_urlsafe(50),
    }
    with Site(tmp_path, **documented) as site:
        assert "no issues (0 silenced)" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout
        assert site.setup_link().startswith("https://mail.example.com/setup/")
        assert get("/login/").headers["Location"] == "https://mail.example.com/login/"
        page = get("/login/", **{"X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"})
        assert page.status == 200 and "Secure" in page.headers["Set-Cookie"]
        assert page.headers["Strict-Transport-Security"]


@pytest.mark.slow
def test_repeated_wrong_passwords_lock_out_that_address_only(client, owner):
    def sign_in(password, address):
        form = {"username": "owner", "password": password}
        return client.post("/login/", form, REMOTE_ADDR=address).status_code

    assert [sign_in("wrong", "192.0.2.1") for _ in range(10)] == [200] * 9 + [429]
    assert (sign_in("owner's password", "192.0.2.1"), sign_in("owner's password", "192.0.2.2")) == (429, 302)


def test_the_api_refuses_a_user_past_the_rate_limit_and_no_other(
    client, owner, outsider, settings, monkeypatch
):
    monkeypatch.setattr("mailfilter.triage.core.rate_limits.time", type("Clock", (), {"time": lambda: 30.0}))
    settings.API_REQUESTS_A_MINUTE = 2
    ours, theirs = ({"Authorization": f"Bearer {issue_token(user, 'test')}"} for user in (owner, outsider))
    replies = [client.get("/api/v1/model/", headers=headers) for headers in (ours, ours, ours, theirs)]
    assert [reply.status_code for reply in replies] == [200, 200, 429, 200]
    assert (replies[2].headers["Retry-After"], replies[2].json()["code"]) == ("30", "throttled")


@pytest.mark.parametrize(("limit", "most", "writes"), [(5, 5, 7), (300, 306, 102)])
def test_the_rate_limit_holds_across_processes_with_few_writes(owner, monkeypatch, limit, most, writes):
    clock = SimpleNamespace(time=lambda: 60)
    monkeypatch.setattr(rate_limits, "time", clock)
    processes = cycle([rate_limits.RateLimit("requests", "requests_minute", 60) for _ in range(2)])
    with CaptureQueriesContext(connection) as queries:
        assert limit <= sum(next(processes).allows(owner.pk, limit) for _ in range(2 * limit)) <= most
    assert sum(query["sql"].startswith("UPDATE") for query in queries) <= writes
    clock.time = lambda: 120
    assert all(next(processes).allows(owner.pk, limit) for _ in range(limit))


def test_an_errors_text_stays_out_of_the_log():
    words = "private " + "words"
    try:
        raise ValueError(words)
    except ValueError as error:
        record = logging.LogRecord(
            "celery.app.trace", logging.ERROR, "", 0, "raised %r", (error,), sys.exc_info()
        )
    line = DiscreetFormatter().format(record)
    assert "ValueError" in line and "test_security.py" in line and words not in line


def test_a_sites_files_are_private_and_its_most_talkative_log_holds_no_mail(tmp_path):
    with Site(tmp_path, MAILFILTER_LOG_LEVEL="DEBUG") as site:
        user = site.add_user()
        user.post_mail(make_mail("confidential", "confidential", "confidential@example.com"), "spam")
        user.wait_until_learned()
        assert not [path for path in (tmp_path / "data").glob("*") if path.stat().st_mode & 0o077]
    log = site.log.read_text()
    assert " DEBUG " in log and "confidential" not in log and user.token not in log


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ({"MAILFILTER_LOG_LEVEL": "loud"}, "MAILFILTER_LOG_LEVEL must be one of"),
        ({"DATABASE_URL": "postgresql:///mail", "MAILFILTER_URL": "https://a.example"}, "mailfilter.W001"),
    ],
)
def test_the_deploy_check_names_a_setting_that_would_do_harm(tmp_path, setting, said):
    errors = Site(tmp_path, **setting).run("check", "--deploy", check=False).stderr
    assert said in errors and "Traceback" not in errors
