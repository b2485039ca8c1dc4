from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.mail import make_mail, takeout_entry


def test_keys_star_and_snooze_and_the_worker_brings_the_message_back(sign_in, user):
    route = f"messages/{user.post_mail(make_mail('Tickets'), 'ham')['id']}/"
    page = sign_in(timezone_id="Asia/Tokyo")
    page.locator(".row-link").focus()
    page.keyboard.press("s")
    expect(page.locator("#to-starred")).to_be_visible()
    page.keyboard.press("b")
    assert_accessible(page)
    until = (datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(days=2)).replace(second=0, microsecond=0)
    page.locator("#bulk [name=until]").fill(f"{until:%Y-%m-%dT%H:%M}")
    page.keyboard.press("Enter")
    expect(page.locator("#announcement")).to_contain_text(f"{until:%H:%M}.")
    message = user.get(route)
    assert message["is_starred"] and datetime.fromisoformat(message["snoozed_until"]) == until

    assert user.api("PATCH", route, {"is_starred": False, "snoozed_until": "2001-01-01T00:00Z"})[0] == 400
    assert user.get(route)["is_starred"]
    user.api("PATCH", route, {"snoozed_until": (datetime.now(UTC) + timedelta(seconds=3)).isoformat()})
    expect(page.locator("#woken")).to_contain_text("Tickets")


def test_a_takeouts_stars_are_imported(page):
    mbox = b"".join(map(takeout_entry, ["Inbox,Starred", "Inbox,Opened"]))
    page.locator("[name=mail]").set_input_files({"name": "All mail.mbox", "mimeType": "", "buffer": mbox})
    page.get_by_role("button", name="Upload", exact=True).click()
    page.locator("#to-starred").click()
    expect(page.locator(".row-subject")).to_have_text(["Inbox,Starred"])
