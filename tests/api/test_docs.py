from django.core.management import call_command


def test_the_schema_is_valid_and_generated_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


def test_the_schema_is_public_and_says_that_each_route_needs_a_token(client):
    paths = client.get("/api/v1/schema/").json()["paths"]
    assert "message/rfc822" in paths["/api/v1/classify/"]["post"]["requestBody"]["content"]
    assert all(route["security"] == [{"token": []}] for path in paths.values() for route in path.values())


def test_the_root_leads_to_the_docs_page(client):
    assert client.get("/api/v1/")["Location"] == "/api/v1/docs/"
