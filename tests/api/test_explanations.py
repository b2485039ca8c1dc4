import math

import pytest

from mailfilter.triage.classifier.learning import learn_all
from tests.api.client import blamed
from tests.support.mail import deliver, ham_mail, spam_mail, train


def test_a_rule_decides_or_is_passed_over_and_the_explanation_says_which(api, owner):
    train(owner)
    rule = api.send(
        "POST", "rules/", {"effect": "allow", "scope": "domain", "value": "@Lottery.example"}
    ).json()
    assert api.get("rules/")["results"] == [rule] == [api.get(f"rules/{rule['id']}/")]
    allowed = api.send("POST", "messages/", spam_mail()).json()
    assert (allowed["rule"], allowed["arrival_rule"]["value"]) == (rule["id"], "lottery.example")
    route = f"messages/{allowed['id']}/explanation/"
    assert {"verdict": "ham", "model_verdict": "spam", "rule": rule}.items() <= api.get(route).items()
    forged = api.send("POST", "messages/", b"Authentication-Results: mx; dmarc=fail\n" + spam_mail()).json()
    route = f"messages/{forged['id']}/explanation/"
    assert {"verdict": "spam", "rule": None, "passed_over_rule": rule}.items() <= api.get(route).items()
    api.send("DELETE", f"rules/{rule['id']}/")
    assert api.get(route)["passed_over_rule"] is None
    assert blamed(api.send("POST", "rules/", {"effect": "block", "scope": "address", "value": "x"})) == [
        "value"
    ]


def test_the_folder_is_explained_against_the_runner_up(api, owner):
    work, games = (api.send("POST", "folders/", {"name": name}).json()["id"] for name in ("Work", "Games"))
    route = f"messages/{deliver(owner, ham_mail(9)).pk}/explanation/"
    assert api.get(route)["filing"] is None
    for raw, folder in [(ham_mail(), work), (spam_mail(), games)]:
        api.send("PATCH", f"messages/{deliver(owner, raw).pk}/", {"folder": folder})
    learn_all(owner.pk)
    filing = api.get(route)["filing"]
    assert (filing["folder"], filing["runner_up"]) == (work, games)
    terms = [one["contribution"] for one in filing["contributions"]]
    assert filing["prior"] + math.fsum(terms) == pytest.approx(filing["log_odds"])
    assert filing["summary"].startswith("It fits “Work” better than “Games”")
    groups = [one["contribution"] for one in filing["groups"]]
    assert filing["prior"] + math.fsum(groups) == pytest.approx(filing["log_odds"])
    classes = api.get("model/counts/?token=会議&classifier=folder")["classes"]
    assert {one["folder"]: one["count"] > 0 for one in classes} == {work: True, games: False}


def test_the_groups_hold_the_contributions_of_their_kind(api, owner):
    train(owner)
    found = api.get(f"messages/{deliver(owner, spam_mail()).pk}/explanation/")
    assert found["summary"].startswith("This looks like spam, mainly because of its wording")
    kinds = ["sender", "subject", "wording", "links", "layout", "route"]
    assert [group["kind"] for group in found["groups"]] == kinds
    for group in found["groups"]:
        terms = [
            one for one in found["contributions"] if one["kind"] == group["kind"] and one["contribution"]
        ]
        assert {one["token"] for one in terms} == {
            token for clue in group["clues"] for token in clue["tokens"]
        }
        assert math.fsum(one["contribution"] for one in terms) == pytest.approx(group["contribution"])
