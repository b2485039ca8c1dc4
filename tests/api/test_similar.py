from tests.support.mail import deliver, make_mail, spam_mail, train


def test_labelled_messages_like_one_come_with_their_likeness(api, owner):
    train(owner)
    message = deliver(owner, spam_mail(2))
    results = api.get(f"messages/{message.pk}/similar/")["results"]
    assert [one["message"]["label"] for one in results] == ["spam"] * 3
    assert 1 >= results[0]["likeness"] >= results[1]["likeness"] >= results[2]["likeness"] >= 0.1


def test_the_list_is_empty_where_none_is_alike(api, owner):
    train(owner)
    route = f"messages/{deliver(owner, make_mail()).pk}/similar/"
    assert api.get(route) == {"results": []}
    assert api.get(f"{route}?limit=9") == {"results": [], "ignored_parameters": ["limit"]}
