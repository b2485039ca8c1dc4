import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible


@pytest.fixture
def user(site):
    return site.add_user(is_staff=True)


def test_a_user_is_added_limited_reset_and_deleted(page, open_page, user):
    name = f"new-{user.name}"
    page.goto("/dashboard/users/")
    assert_accessible(page)
    page.get_by_label("New user’s name").fill(name)
    page.get_by_role("button", name="Add user").click()

    newcomer = open_page()
    newcomer.goto(page.locator("#password-link").inner_text())
    assert_accessible(newcomer)
    for field in ("new_password1", "new_password2"):
        newcomer.locator(f"[name={field}]").fill("a fresh phrase 1")
    newcomer.get_by_role("button", name="Set password").click()
    newcomer.wait_for_url("**/inbox/")

    page.get_by_role("link", name="Go to the user").click()
    page.get_by_label("Storage quota").fill("0.001")
    page.get_by_role("button", name="Save quota").click()
    expect(page.locator("#staff-log")).to_contain_text("Set the storage quota")
    assert_accessible(page)
    newcomer.get_by_role("button", name="Try with sample mail").click()
    expect(newcomer.locator("main")).to_contain_text("does not fit in your storage quota")

    page.get_by_role("link", name="Reset the password").click()
    page.get_by_role("button", name="Reset the password").click()
    newcomer.goto(page.locator("#password-link").inner_text())
    expect(newcomer.locator("main")).to_contain_text(f"{user.name} reset your password")

    page.get_by_role("link", name="Go to the user").click()
    page.get_by_role("link", name="Delete the user").click()
    page.get_by_label("Type the user’s name").fill(name)
    assert_accessible(page)
    page.get_by_role("button", name="Delete the user").click()
    expect(page.locator("#staff-log")).to_contain_text(f"Deleted the user: {name}")
    expect(page.locator("#users")).not_to_contain_text(name)
