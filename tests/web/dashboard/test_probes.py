import re
from io import FileIO

import pytest
from django.db import OperationalError, connection

from mailfilter.triage.operations import health
from mailfilter.triage.operations.sweeping import sweep
from mailfilter.web.dashboard.problems import problems_of
from tests.support.mail import deliver, ham_mail

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("address", ["/healthz", "/healthz/"])
def test_healthz_is_ok_with_or_without_a_worker(client, address, monkeypatch):
    monkeypatch.setattr(health, "LITTLE_DISK_BYTES", 0)
    response = client.get(address)
    assert (response.status_code, response.json()) == (
        200,
        {"status": "ok", "worker": "silent", "disk": "ok"},
    )
    sweep()
    assert client.get(address).json() == {"status": "ok", "worker": "alive", "disk": "ok"}


def test_healthz_tells_of_a_disk_that_is_low_or_refuses_writes(client, monkeypatch):
    monkeypatch.setattr(health, "LITTLE_DISK_BYTES", 2**62)
    assert client.get("/healthz").json()["disk"] == "low"
    monkeypatch.setattr(health.tempfile, "TemporaryFile", lambda **_: FileIO("/dev/full", "w"))
    assert client.get("/healthz").json()["disk"] == "full"


def test_the_probes_fail_without_the_database(client, settings, monkeypatch):
    settings.METRICS_TOKEN = "secret"

    def refuse(*arguments):
        raise OperationalError("unable to open database file")

    # The test's own transaction needs the connection.
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)
    with connection.execute_wrapper(refuse):
        response = client.get("/healthz")
        assert client.get("/metrics", headers={"Authorization": "Bearer secret"}).status_code == 503
    assert (response.status_code, response.json()["status"]) == (503, "unavailable")


def test_a_broker_that_is_down_is_named(client, settings, monkeypatch):
    settings.METRICS_TOKEN = "secret"
    monkeypatch.setattr(health, "is_broker_up", lambda: False)
    assert (
        "\nmailfilter_broker_up 0\n"
        in client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    )
    assert problems_of(health.site_health())[0].what.startswith("Redis does not answer")


def test_metrics_do_not_exist_without_a_token(client, settings):
    settings.METRICS_TOKEN = ""
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Basic secret", "Bearer é"])
def test_metrics_need_the_token_even_from_staff(client, settings, outsider, header):
    settings.METRICS_TOKEN = "secret"
    client.force_login(outsider)
    assert client.get("/metrics", headers={"Authorization": header}).status_code == 401


def test_metrics_are_in_prometheus_format(client, settings, owner):
    settings.METRICS_TOKEN = "secret"
    message = deliver(owner, ham_mail())
    lines = client.get("/metrics", headers={"Authorization": "Bearer secret"}).text.splitlines()
    samples = dict(line.split(" ") for line in lines if not line.startswith("#"))
    assert all(re.fullmatch(r'mailfilter_\w+(\{\w+="\w+"\})?', name) for name in samples)
    assert all(float(value) >= 0 for value in samples.values())
    assert samples['mailfilter_recent_messages{verdict="unsure"}'] == "1"
    assert samples["mailfilter_stored_bytes"] == str(message.size)
    assert samples["mailfilter_worker_up"] == "0"
