from django.core.management import call_command
from playwright.sync_api import expect, sync_playwright

from tests.support.services import require


def test_the_schema_is_valid_and_generated_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


def test_the_schema_is_public_and_says_that_each_route_needs_a_token(client):
    paths = client.get("/api/v1/schema/").json()["paths"]
    assert "message/rfc822" in paths["/api/v1/classify/"]["post"]["requestBody"]["content"]
    assert all(route["security"] == [{"token": []}] for path in paths.values() for route in path.values())


def test_the_root_leads_to_the_docs_page(client):
    assert client.get("/api/v1/")["Location"] == "/api/v1/docs/"


def test_the_docs_page_calls_a_route_using_only_this_site(site):
    token = site.add_user().token
    requested, errors = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=require("chromium")).new_page()
        page.on("request", lambda request: requested.append(request.url))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(error))
        assert (
            "default-src 'self'" in page.goto(f"{site.url}/api/v1/docs/").headers["content-security-policy"]
        )
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".modal-ux input").fill(token)
        page.get_by_role("button", name="Apply credentials").click()
        page.locator(".close-modal").click()
        page.get_by_text("See how far learning has come").click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"pending_feedback": 0', timeout=30_000)
    assert errors == []
    assert all(url.startswith((site.url, "data:")) for url in requested)
