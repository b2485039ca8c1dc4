import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.mail import make_mail
from tests.support.services import wait_for


@pytest.fixture
def user(site):
    return site.add_user(is_staff=True)


def test_a_sites_rule_moves_unread_mail_and_is_named(page, user):
    message = user.post_mail(make_mail(sender="ads@site-blocked.example"))
    page.goto("/dashboard/rules/")
    page.get_by_label("Match by").select_option("domain")
    page.get_by_label("Address, list or domain").fill("site-blocked.example")
    page.get_by_role("button", name="Add rule").click()
    expect(page.locator("#site-rules")).to_contain_text("site-blocked.example")
    assert_accessible(page)
    wait_for(lambda: user.get(f"messages/{message['id']}/")["place"] == "spam")
    page.goto("/spam/")
    page.get_by_text("Hello", exact=True).click()
    expect(page.locator("section.verdict")).to_contain_text("The site’s rule blocks site-blocked.example.")
    page.locator("#summary").click()
    page.get_by_role("link", name="A rule of your own would win").click()
    expect(page.locator("#site-rules")).to_contain_text("site-blocked.example")
    page.goto("/dashboard/rules/")
    page.get_by_role("button", name="Delete site-blocked.example").click()
    expect(page.locator("#site-rules")).to_contain_text("The site has no rules.")
