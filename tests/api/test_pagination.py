from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from mailfilter.api.docs import openapi_schema
from mailfilter.models import Door
from mailfilter.triage.classifier.reading import read
from mailfilter.triage.mailbox.deleting import delete_messages
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from tests.api.client import error_of, ids_from
from tests.support.mail import deliver, ham_mail, spam_mail


@pytest.fixture
def newest_first(owner):
    """The ids of twelve messages that share three times, one of them before 1970."""
    start = datetime(1969, 12, 31, microsecond=7, tzinfo=UTC)
    arrivals = [Arrival(read(ham_mail(n)), received_at=start + timedelta(n % 3)) for n in range(12)]
    messages = [receipt.message for receipt in receive_all(owner, arrivals, Door.IMPORT)]
    return [one.pk for one in sorted(messages, key=lambda one: (one.received_at, one.pk), reverse=True)]


def test_an_empty_list_has_no_next_page(api):
    assert api.get("messages/") == {"results": [], "next": None}


@pytest.mark.parametrize("limit", [1, 3, 5, 12, 500])
def test_following_next_gives_each_message_once(api, newest_first, limit):
    assert ids_from(api, f"messages/?limit={limit}") == newest_first


def test_mail_that_comes_or_goes_does_not_shift_the_next_page(api, owner, newest_first):
    next_url = api.get("messages/?limit=5")["next"]
    deliver(owner, spam_mail())
    delete_messages(owner, newest_first[3:5])
    assert ids_from(api, next_url) == newest_first[5:]


def test_a_later_page_is_one_seek_in_the_index(api, newest_first):
    next_url = api.get("messages/?limit=5")["next"]
    with CaptureQueriesContext(connection) as queries:
        api.get(next_url)
    [sql] = [query["sql"] for query in queries if "mailfilter_message" in query["sql"]]
    cursor = connection.cursor()
    if connection.vendor == "sqlite":
        [step] = cursor.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()
        assert "message_by_time (owner_id=? AND received_at<?)" in step[-1]
    else:
        # With so few rows, PostgreSQL would rather sort them.
        cursor.execute("SET LOCAL enable_sort = off")
        cursor.execute(f"EXPLAIN {sql}")
        assert "Backward using message_by_time" in str(cursor.fetchall())


@pytest.mark.parametrize(
    "query",
    [
        *("cursor=nonsense", "cursor=%00", "cursor=%ff", f"cursor={'f' * 15}-1", f"cursor=1-{'9' * 40}"),
        *("limit=0", "limit=501", "limit=ten", f"limit={'9' * 5000}"),
    ],
    ids=lambda query: query[:30],
)
def test_a_bad_parameter_is_named(api, query):
    response = api.send("GET", f"messages/?{query}")
    assert error_of(response) == (400, "invalid")
    assert list(response.json()["fields"]) == [query.partition("=")[0]]


def test_every_list_names_the_parameters_that_it_ignored_and_no_others(api):
    lists = {
        path: {parameter["name"] for parameter in methods["get"].get("parameters", [])}
        for path, methods in openapi_schema()["paths"].items()
        if "get" in methods
    }
    lists = {path: names for path, names in lists.items() if "cursor" in names}
    assert {"/api/v1/messages/", "/api/v1/changes/", "/api/v1/folders/"} < lists.keys()
    for path, names in lists.items():
        url = f"http://testserver{path}?" + urlencode({one: "x" if one == "token" else "" for one in names})
        plain = api.get(url)
        assert "ignored_parameters" not in plain, path
        assert api.get(f"{url}&limt=1&plaec=a&plaec=b") == plain | {"ignored_parameters": ["limt", "plaec"]}


@pytest.mark.parametrize("route", ["messages/", "changes/"])
def test_a_longer_page_takes_no_more_queries(api, newest_first, route, django_assert_max_num_queries):
    with CaptureQueriesContext(connection) as for_one:
        api.get(f"{route}?limit=1")
    with django_assert_max_num_queries(len(for_one)):
        api.get(f"{route}?limit=12")
