import pytest
from django.utils import timezone

from mailfilter.models import Tombstone
from mailfilter.triage.operations.tidying import HISTORY_KEPT, tidy
from tests.support.mail import deliver, ham_mail, train


def test_the_feed_gives_all_mail_and_then_only_what_changed(api, owner):
    first, second, third = (deliver(owner, ham_mail(number)).pk for number in range(3))

    def sync(cursor):
        feed = api.get(f"changes/?limit=2&cursor={cursor}")
        return feed["cursor"], ([each["id"] for each in feed["changed"]], feed["deleted"], feed["has_more"])

    cursor, news = sync("")
    assert news == ([first, second], [], True)
    cursor, news = sync(cursor)
    assert news == ([third], [], False)
    api.send("PATCH", f"messages/{first}/", {"is_read": True})
    api.send("DELETE", f"messages/{second}/")
    cursor, news = sync(cursor)
    assert news == ([first], [second], False)
    assert sync(cursor) == (cursor, ([], [], False))


def test_a_cursor_older_than_the_pruned_deletions_is_told_to_start_again_which_works(api, owner):
    ids = [deliver(owner, ham_mail(number)).pk for number in range(4)]
    stale = api.get("changes/")["cursor"]
    api.send("DELETE", f"messages/{ids.pop()}/")
    current = api.get(f"changes/?cursor={stale}")["cursor"]
    Tombstone.objects.update(created_at=timezone.now() - HISTORY_KEPT)
    tidy()
    refusal = api.send("GET", f"changes/?cursor={stale}")
    assert (refusal.status_code, refusal.json()["code"]) == (410, "cursor_expired")
    assert not Tombstone.objects.exists() and api.get(f"changes/?cursor={current}")["changed"] == []

    cursor, seen = "", []
    for _page in range(4):
        feed = api.get(f"changes/?limit=1&cursor={cursor}")
        cursor, seen = feed["cursor"], seen + [each["id"] for each in feed["changed"]]
    assert seen == ids


@pytest.mark.parametrize("earlier", [0, 3])
def test_a_feed_begun_now_gives_only_what_happens_afterwards(api, owner, earlier):
    for message in train(owner, earlier)[:1]:
        api.send("DELETE", f"messages/{message.pk}/")
    start = api.get("changes/?cursor=now")
    assert (start["changed"], start["deleted"], start["has_more"]) == ([], [], False)

    Tombstone.objects.update(created_at=timezone.now() - HISTORY_KEPT)
    tidy()
    new = deliver(owner, ham_mail())
    feed = api.get(f"changes/?cursor={start['cursor']}")
    assert ([each["id"] for each in feed["changed"]], feed["deleted"]) == ([new.pk], [])


def test_folders_and_rules_come_whole_when_they_change(api):
    cursor = api.get("changes/?cursor=now")["cursor"]

    def news():
        nonlocal cursor
        feed = api.get(f"changes/?cursor={cursor}")
        cursor = feed["cursor"]
        return [feed[name] and [one["id"] for one in feed[name]] for name in ("folders", "rules")]

    folder = api.send("POST", "folders/", {"name": "Work"}).json()["id"]
    assert news() == [[folder], None]
    rule = api.send("POST", "rules/", {"effect": "block", "scope": "domain", "value": "x.example"}).json()[
        "id"
    ]
    assert news() == [None, [rule]]
    api.send("DELETE", f"rules/{rule}/")
    api.send("PATCH", f"folders/{folder}/", {"name": "Job"})
    assert news() == [[folder], []] and news() == [None, None]
