import os
from functools import partial
from ipaddress import ip_network

import pytest
from hypothesis import HealthCheck, settings

from mailfilter.mail import faults
from mailfilter.senders import one_click
from mailfilter.triage.classifier import counts
from mailfilter.triage.core import rate_limits
from tests.support import newsletters
from tests.support.postgres import Postgres
from tests.support.servers import starts_server
from tests.support.site import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    # Before pytest selects by mark.
    for item in filter(starts_server, items):
        item.add_marker("server")
    yield
    # Files that run a site take longest, and would leave the other processes idle if they came last.
    long = {item.path for item in items if hasattr(item.module, "Site") or "site" in item.fixturenames}
    items.sort(key=lambda item: item.path not in long)


@pytest.fixture(autouse=True)
def no_requests_counted():
    """Users' ids recur, so earlier tests' requests would bring on a write where queries are counted."""
    rate_limits.API_REQUESTS.start_period(0)
    rate_limits.CONNECTION_TRIES.start_period(0)


@pytest.fixture(autouse=True)
def no_fault_tolerated(monkeypatch):
    """A site reads on past an error, which would hide that from the tests."""

    def fail(record):
        pytest.fail(f"Reading met {record.exc_info[1]!r}")

    monkeypatch.setattr(faults.logger, "filters", [fail])


@pytest.fixture(autouse=True)
def no_starter(request, monkeypatch):
    """Most tests are about what a user teaches, which the starter would blur."""
    if "starter" not in request.fixturenames:
        monkeypatch.setattr(counts, "starter", lambda: None)


@pytest.fixture
def starter():
    return counts.starter()


@pytest.fixture
def owner(django_user_model):
    return django_user_model.objects.create_user("owner", password="owner's password")


@pytest.fixture
def outsider(django_user_model):
    """Another user, with every permission that there is."""
    return django_user_model.objects.create_superuser("outsider", password="outsider's password")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A running site that tests share, each with a user of its own."""
    with Site(tmp_path_factory.mktemp("site"), DJANGO_SETTINGS_MODULE="tests.site_settings") as running:
        yield running


@pytest.fixture(scope="session")
def postgres_url():
    if url := os.environ.get("TEST_DATABASE_URL"):
        yield url
    else:
        with Postgres() as server:
            yield server.url


@pytest.fixture
def shop(tmp_path, monkeypatch, settings):
    """A newsletter's server, which is trusted and, though on loopback, let through the guard."""
    settings.AUTHSERV_IDS = [newsletters.RECEIVER]
    loopback = [ip_network("127.0.0.1/32"), ip_network("::1/128")]
    monkeypatch.setattr(one_click, "post", partial(one_click.post, allowed=loopback))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
    with newsletters.list_server(tmp_path) as server:
        yield server
