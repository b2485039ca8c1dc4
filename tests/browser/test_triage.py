import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.mail import make_mail


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


@pytest.fixture
def queue(page, user):
    """Unsure, with four messages."""
    for name in ("Alder", "Birch", "Cedar", "会議室の予約"):
        user.post_mail(make_mail(name))
    page.goto("/unsure/")
    return page


def test_keys_decide_one_message_after_another_and_undo(queue):
    queue.keyboard.type("jo")
    expect(queue.locator("#subject")).to_have_text("Alder")
    queue.keyboard.type("!ne")
    expect(queue.locator("#subject")).to_have_text("会議室の予約")
    expect(queue.locator("#announcement")).to_contain_text("1 message moved to Archive.")
    assert_accessible(queue)
    queue.keyboard.type("uz")
    expect(queue.locator(".row-subject")).to_have_text(["Cedar", "会議室の予約"])


def test_keys_rest_while_typing_and_when_turned_off(queue):
    queue.keyboard.type("j/e#!")
    expect(queue.get_by_role("searchbox")).to_have_value("e#!")
    queue.get_by_role("searchbox").fill("会議")
    queue.keyboard.press("Enter")
    expect(queue.locator(".row .badge")).to_have_text(["Unsure"])
    queue.locator("body").dispatch_event("keydown", {"key": "j", "isComposing": True})
    expect(queue.locator(".row-link")).not_to_be_focused()
    queue.keyboard.type("?")
    assert_accessible(queue)
    queue.get_by_label("Use these keys").uncheck()
    button(queue, "Close").click()
    queue.keyboard.type("j")
    expect(queue.locator(".row-link")).not_to_be_focused()


def test_a_range_is_trashed_then_restored_or_deleted(queue):
    queue.locator(".row-check").first.click()
    queue.locator(".row-check").nth(2).click(modifiers=["Shift"])
    button(queue, "Move to Trash").click()
    expect(queue.locator("#announcement")).to_contain_text("3 messages moved to Trash.")
    queue.get_by_role("link", name="Trash 3 unread").click()
    expect(queue.locator(".row")).to_have_count(3)
    queue.locator(".row-check").first.click()
    button(queue, "Restore").click()
    expect(queue.locator(".row")).to_have_count(2)
    button(queue, "Empty Trash").click()
    button(queue, "Delete for good").click()
    expect(queue.locator("#announcement")).to_contain_text("2 messages deleted for good.")


def test_new_mail_disturbs_neither_selection_nor_focus_and_the_page_is_filed(queue, user):
    queue.get_by_text("New folder").click()
    queue.get_by_label("Call the folder").fill("家族")
    queue.keyboard.press("Enter")
    expect(queue.get_by_role("link", name="家族")).to_be_visible()
    queue.keyboard.type("jjx")
    user.post_mail(make_mail("Damson"))
    expect(queue.locator(".row")).to_have_count(5)
    expect(queue.locator(".row-link").nth(1)).to_be_focused()
    expect(queue.locator("#bulk output")).to_have_text("1 selected")
    queue.get_by_label("Select all on this page").click()
    queue.get_by_label("Move to a folder").click()
    assert_accessible(queue)
    button(queue, "家族").click()
    expect(queue.get_by_role("link", name="家族 5 unread")).to_be_visible()


def test_the_first_mail_appears_on_a_phone_and_the_drawer_leads_to_it(sign_in, user):
    page = sign_in(viewport={"width": 390, "height": 800}, has_touch=True)
    user.post_mail(make_mail("Alder"))
    expect(page.get_by_text("Nothing in this tab.")).to_be_visible()
    button(page, "Menu").tap()
    page.get_by_role("link", name="Unsure 1 unread").tap()
    expect(page.locator(".row")).to_contain_text("Alder")
    assert_accessible(page)


def test_a_long_list_keeps_its_scroll_and_is_archived_whole(page, user):
    for number in range(52):
        user.post_mail(make_mail(f"Note {number}"))
    page.goto("/search/?q=note")
    watched = page.locator(".row", has_text="Note 10")
    watched.scroll_into_view_if_needed()
    before = watched.bounding_box()
    user.post_mail(make_mail("Note late"))
    expect(page.locator(".row").first).to_contain_text("Note late")
    assert watched.bounding_box() == pytest.approx(before, abs=1)
    page.get_by_label("Select all on this page").click()
    page.get_by_label("Select every message that matches").click()
    page.keyboard.type("e")
    expect(page.locator("#announcement")).to_contain_text("53 messages moved to Archive.")
