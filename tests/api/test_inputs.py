from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from mailfilter.triage.classifier.learning import learn_all
from tests.support.mail import deliver, spam_mail

ODD = [None, "", "\0", '"*', "²", "nan", "x" * 400, -1, 10**400, 1.5, True, [[]], {"a": 1}]
ODD += ["d7ff8000000000000-1", "c7fffffffffffffff-7fffffffffffffff"]
QUERIES = {
    "messages/?order=doubtful&": "q folder action is_read cursor",
    "changes/?": "cursor limit",
    "model/lessons/?": "token",
    "settings/preview/?": "spam_threshold",
    "messages/{id}/explanation/?": "leave_out",
}
BODIES = [
    ("POST", "folders/", {"name": "Work"}),
    ("POST", "rules/", {"effect": "allow", "scope": "domain", "value": "example.com"}),
    ("PATCH", "settings/", {"spam_threshold": 5, "keep_spam_days": 5}),
    ("PATCH", "messages/{id}/", {"folder": None, "place": "archive", "is_read": True}),
    ("POST", "messages/bulk/", {"operation": "label", "label": "ham", "ids": [1]}),
]


def test_odd_values_never_fail_the_server(api, message):
    for value in ODD:
        for route, names in QUERIES.items():
            for name in names.split():
                url = route.format(id=message.pk) + urlencode({name: value})
                assert api.client.get(f"/api/v1/{url}").status_code in (200, 400), url
        for method, route, body in BODIES:
            for name in body:
                reply = api.send(method, route.format(id=message.pk), body | {name: value})
                assert reply.status_code < 500, (route, name, value)


@pytest.mark.parametrize(
    "route", ["messages/?q=lottery", "changes/", "actions/", "folders/", "model/lessons/?token=casino"]
)
def test_a_longer_list_takes_no_more_queries(api, owner, route):
    def queries_after_adding(numbers):
        for number in numbers:
            folder = api.send("POST", "folders/", {"name": f"Folder {number}"}).json()["id"]
            api.send("PATCH", f"messages/{deliver(owner, spam_mail(number)).pk}/", {"folder": folder})
        learn_all(owner.pk)
        with CaptureQueriesContext(connection) as queries:
            reply = api.get(route)
        assert len(reply["changed" if route == "changes/" else "results"]) == owner.messages.count()
        return len(queries)

    assert queries_after_adding([0]) == queries_after_adding([1, 2, 3])
