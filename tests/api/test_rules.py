from tests.support.mail import spam_mail


def test_a_rule_decides_and_is_named_until_it_is_deleted(api):
    terms = {"effect": "block", "scope": "domain", "value": "lottery.example"}
    rule = api.send("POST", "rules/", terms).json()
    assert api.get("rules/")["results"] == [api.get(f"rules/{rule['id']}/")] == [rule]
    message = api.send("POST", "messages/", spam_mail()).json()
    assert (message["verdict"], message["rule"], message["arrival_rule"]) == ("spam", rule["id"], terms)
    route = f"messages/{message['id']}/explanation/"
    assert (api.get(route)["rule"], api.get(route)["model_verdict"]) == (rule, "unsure")
    api.send("DELETE", f"rules/{rule['id']}/")
    assert api.get(route)["rule"] is None
