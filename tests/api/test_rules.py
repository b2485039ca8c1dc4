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


def test_a_rule_files_in_a_folder_and_the_explanation_names_it(api):
    folder = api.send("POST", "folders/", {"name": "Prizes"}).json()["id"]
    terms = {"effect": "file", "scope": "domain", "value": "lottery.example"}
    for unfit in (terms, terms | {"folder": folder + 1}, terms | {"effect": "keep", "folder": folder}):
        reply = api.send("POST", "rules/", unfit)
        assert reply.status_code == 400 and '"folder"' in reply.text
    rule = api.send("POST", "rules/", terms | {"folder": folder}).json()
    message = api.send("POST", "messages/", spam_mail()).json()
    assert (rule["folder"], message["folder"], message["rule"]) == (folder, folder, None)
    assert api.get(f"messages/{message['id']}/explanation/")["filing_rule"] == rule


def test_a_doubtful_domain_is_taken_with_a_warning(api):
    for value, is_doubtful in (("co.jp", True), ("gmail.com", True), ("shop.co.jp", False)):
        reply = api.send("POST", "rules/", {"effect": "block", "scope": "domain", "value": value})
        assert (reply.status_code, value in reply.json()["warning"]) == (201, is_doubtful)
