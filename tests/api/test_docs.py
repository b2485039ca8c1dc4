import json
import re
from itertools import takewhile

from django.core.management import call_command

from tests.support.site import ROOT


def test_the_schema_is_valid_and_generated_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


def test_the_schema_is_public_and_says_that_each_route_needs_a_token(client):
    paths = client.get("/api/v1/schema/").json()["paths"]
    assert "message/rfc822" in paths["/api/v1/classify/"]["post"]["requestBody"]["content"]
    assert all(route["security"] == [{"token": []}] for path in paths.values() for route in path.values())


def test_the_root_leads_to_the_docs_page(client):
    assert client.get("/api/v1/")["Location"] == "/api/v1/docs/"


def test_the_manuals_example_message_is_what_the_api_gives(api):
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8").partition("## A message\n")[2]
    mail, shown = (re.search(f"^```{kind}\n(.*?)^```", manual, re.S | re.M)[1] for kind in ("eml", "json"))
    stored = api.send("POST", "messages/", mail.encode()).json()
    example = json.loads(shown) | {name: stored[name] for name in ("id", "received_at")}
    assert stored == example == api.get(f"messages/{stored['id']}/")
    [listed] = api.get(f"messages/?conversation={example['conversation']}")["results"]
    assert listed.keys() == set(takewhile(lambda name: name != "to", example))
    assert api.get("messages/?conversation=another@example.org")["results"] == []
