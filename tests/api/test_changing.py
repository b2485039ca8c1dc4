import pytest

from mailfilter.api.bulk import MAX_IDS
from mailfilter.models import Lesson
from mailfilter.triage.mailbox.folders import create_folder
from tests.api.client import blamed, error_of
from tests.support.mail import train


def bulk(api, operation, **fields):
    response = api.send("POST", "messages/bulk/", {"operation": operation, **fields})
    assert response.status_code == 202, response.content
    return response.json()


def test_one_message_is_moved_and_marked(api, owner, message):
    folder, route = create_folder(owner, "Work"), f"messages/{message.pk}/"
    filed = api.send("PATCH", route, {"folder": folder.pk, "is_read": True}).json()
    assert {"place": "folder", "folder": folder.pk, "label": "ham", "is_read": True}.items() <= filed.items()
    archived = api.send("PATCH", route, {"place": "archive", "folder": None}).json()
    assert {"place": "archive", "folder": None, "is_read": True}.items() <= archived.items()
    assert blamed(api.send("PATCH", route, {"place": "spam", "folder": folder.pk})) == ["place"]
    assert blamed(api.send("PATCH", route, {"label": "spam"})) == ["label"]


@pytest.mark.parametrize(("query", "lessons"), [("", 2), ("?forget=true", 1)])
def test_deleting_keeps_the_lesson_unless_told_to_forget(api, owner, query, lessons):
    message = train(owner, 1)[0]
    assert api.send("DELETE", f"messages/{message.pk}/{query}").status_code == 204
    assert error_of(api.send("GET", f"messages/{message.pk}/")) == (404, "not_found")
    assert Lesson.objects.count() == lessons


def test_each_operation_does_what_it_names(api, owner, message):
    folder = create_folder(owner, "Work")
    for operation, arguments, field, value in [
        ("move", {"folder": folder.pk}, "folder_label", folder.label),
        ("move", {"place": "trash"}, "place", "trash"),
        ("restore", {}, "folder", folder),
        ("unfile", {}, "folder_label", ""),
        ("unlabel", {}, "label", ""),
        ("mark_read", {}, "is_read", True),
        ("mark_unread", {}, "is_read", False),
    ]:
        assert bulk(api, operation, ids=[message.pk], **arguments)["message_count"] == 1
        message.refresh_from_db()
        assert getattr(message, field) == value
    reply = bulk(api, "delete", ids=[message.pk, message.pk + 1])
    assert reply == {"message_count": 1, "action": None, "skipped_ids": [message.pk + 1]}
    assert not owner.messages.exists()


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "ids"),
        ({"ids": [1], "filter": {"place": "spam"}}, "ids"),
        ({"ids": [1] * (MAX_IDS + 1)}, "ids"),
        ({"ids": [2**63]}, "ids"),
        ({"filter": {}}, "filter"),
        ({"filter": {"q": " "}}, "filter"),
        ({"filter": {"is_read": False, "plaec": "spam"}}, "filter"),
        ({"filter": {"is_read": False}, "place": "spam"}, "place"),
        ({"filter": {"is_read": False}, "label": "spam"}, "label"),
        ({"filter": {"q": "in:nowhere"}}, "q"),
        ({"operation": "move", "ids": [1]}, "place"),
        ({"operation": "move", "ids": [1], "place": "folder"}, "folder"),
        ({"operation": "label", "ids": [1]}, "label"),
    ],
)
def test_an_unclear_request_changes_nothing(api, owner, message, body, field):
    assert blamed(api.send("POST", "messages/bulk/", {"operation": "delete"} | body)) == [field]
    assert owner.messages.get().change == message.change
