from tests.support.mail import deliver, ham_mail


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
