from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.mail import make_mail


def test_a_sender_far_down_is_blocked_in_place_and_given_back(sign_in, user):
    for number in range(12):
        user.post_mail(make_mail(sender=f"sender{number}@example.com"), "ham")
    page = sign_in(viewport={"width": 1280, "height": 500})
    page.get_by_role("link", name="Senders").click()
    row = page.locator(".senders > li", has_text="sender0@example.com")
    row.get_by_role("button", name="Block").click()
    expect(page.locator("#announcement")).to_contain_text("goes to Spam. 1 message moved to Trash.")
    expect(row.get_by_text("Blocked")).to_be_in_viewport()
    assert_accessible(page)
    page.keyboard.press("z")
    expect(row).to_contain_text("1 in the Inbox")
    assert user.get("rules/")["results"] == []
