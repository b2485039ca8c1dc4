from tests.api.client import error_of
from tests.support.categories import LETTER, offer
from tests.support.mail import deliver


def test_a_category_is_shown_filtered_by_changed_and_explained(api, owner):
    deliver(owner, LETTER)
    route = f"messages/{deliver(owner, offer()).pk}/"
    assert [one["category"] for one in api.get("messages/?category=newsletters")["results"]] == [
        "newsletters"
    ]
    assert api.get(f"{route}explanation/")["category"]["best"] == "newsletters"
    assert error_of(api.send("PATCH", route, {"category": "other"})) == (400, "invalid")
    changed = api.send("PATCH", route, {"category": "updates"}).json()
    assert (changed["category"], changed["category_label"], changed["label"]) == ("updates", "updates", None)
    asked = {"operation": "categorise", "category": "lists", "filter": {"category": "people"}}
    assert api.send("POST", "messages/bulk/", asked).json()["action"]["category"] == "lists"
