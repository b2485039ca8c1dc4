import pytest

from mailfilter.triage.classifier.learning import learn_all
from mailfilter.triage.mailbox.rejudging import rejudge
from tests.api.client import error_of
from tests.support.mail import deliver, make_mail, spam_mail, train


def bulk(api, operation, **body):
    return api.send("POST", "messages/bulk/", {"operation": operation, **body})


def listed(api, query):
    return [message["id"] for message in api.get(f"messages/?{query}")["results"]]


def test_a_search_is_labelled_with_one_undo(api, owner, message):
    found = deliver(owner, make_mail("定例会議室の予約")).pk
    action = bulk(api, "label", label="ham", filter={"q": "会議"}).json()["action"]
    for query in ["q=会議", "label=ham", "place=inbox", f"action={action['id']}"]:
        assert listed(api, query) == [found]
    assert listed(api, "label=none") == listed(api, "q=from:lottery") == [message.pk]
    assert api.get("actions/?kind=label")["results"] == [action]
    assert api.send("POST", f"actions/{action['id']}/undo/").json()["undone_at"]
    assert listed(api, "label=ham") == []


def test_mail_is_marked_trashed_restored_and_deleted(api, message):
    ids = [message.pk]
    assert bulk(api, "mark_read", ids=ids).json() == {"message_count": 1, "action": None}
    assert (listed(api, "is_read=true"), listed(api, "is_read=false")) == (ids, [])
    bulk(api, "move", ids=ids, place="trash")
    assert listed(api, "place=trash") == ids
    bulk(api, "restore", ids=ids)
    assert listed(api, "place=unsure") == ids
    bulk(api, "delete", ids=ids)
    assert listed(api, "") == []


@pytest.mark.parametrize("wanted", [{}, {"plcae": "spam"}, {"q": " "}, {"q": "is:odd"}, None, [], "all"])
def test_a_faulty_filter_deletes_nothing(api, message, wanted):
    assert error_of(bulk(api, "delete", filter=wanted)) == (400, "invalid")
    assert listed(api, "") == [message.pk]


def test_only_the_workers_moves_are_dismissed(api, owner, message):
    train(owner)
    learn_all(owner.pk)
    rejudge(owner.pk)
    [moved] = api.get("actions/?kind=rejudge")["results"]
    assert api.send("POST", f"actions/{moved['id']}/dismiss/").json()["dismissed_at"]
    own = bulk(api, "label", label="ham", ids=[message.pk]).json()["action"]
    assert error_of(api.send("POST", f"actions/{own['id']}/dismiss/")) == (409, "refused")


def test_the_review_queue_pages_from_the_most_doubtful(api, owner):
    train(owner)
    deliver(owner, spam_mail())
    deliver(owner, make_mail())
    doubts, route = [], "messages/?order=doubtful&limit=3"
    while route:
        page = api.get(route)
        doubts += [abs(message["log_odds"]) for message in page["results"]]
        route = page["next"]
    assert doubts == sorted(abs(message.log_odds) for message in owner.messages.all())
