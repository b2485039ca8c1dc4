from playwright.sync_api import expect

from tests.support.categories import MAIL, offer


def test_tabs_are_switched_corrected_cleared_and_turned_off(user, sign_in):
    for raw in [*(raw for _, raw in MAIL), offer(1)]:
        _status, message = user.api("POST", "messages/", raw)
        user.api("PUT", f"messages/{message['id']}/feedback/", {"label": "ham"})
    page = sign_in()
    rows = page.locator(".row")
    expect(rows).to_have_count(3)
    expect(page.locator("#tab-newsletters .count")).to_have_text("2 unread")

    page.keyboard.press("3")
    expect(rows).to_have_count(2)
    for key in "jv":
        page.keyboard.press(key)
    page.locator("#bulk [value=updates]").click()
    expect(page.locator("#tab-updates .count")).to_have_text("4 unread")
    page.locator("#always-for-sender").click()
    expect(page.locator("#announcement")).to_contain_text("news@shop.example now goes to Updates")

    page.keyboard.press("2")
    page.locator("#clear-tab button").click()
    expect(page.locator("#announcement")).to_contain_text("4 messages moved to Archive")
    page.keyboard.press("z")
    expect(rows).to_have_count(4)

    page.locator(".row-link").first.click()
    page.locator("#category").click()
    expect(page.locator("#category-reason")).to_contain_text("You put this in Updates")

    page.goto("/settings/")
    page.get_by_label("Show tabs in the Inbox").uncheck()
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_text("Settings saved.").first).to_be_visible()
    page.locator("#to-inbox").click()
    expect(rows).to_have_count(8)
