from playwright.sync_api import expect


def test_the_docs_page_calls_a_route_using_only_this_site(site, user, open_page):
    page, requested = open_page(), []
    page.on("request", lambda request: requested.append(request.url))
    assert "default-src 'self'" in page.goto(f"{site.url}/api/v1/docs/").headers["content-security-policy"]
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(user.token)
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".close-modal").click()
    page.get_by_text("See how far learning has come").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"pending_feedback": 0')
    assert all(url.startswith((site.url, "data:")) for url in requested)
