"""What is acted on is what the user meant: by keys, by a double click, and through an input method."""

import pytest
from playwright.sync_api import expect

from tests.support.mail import make_mail

NAMES = ["Alder", "Birch", "Cedar", "会議室の予約"]
OFFER = "Zirconium amulets ward off gremlins, goblins, trolls and banshees; guaranteed by druids worldwide"


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def subjects(page):
    return page.locator(".row-subject")


@pytest.fixture
def queue(page, user):
    for name in NAMES:
        user.post_mail(make_mail(name))
    page.goto("/unsure/")
    return page


def test_leaving_the_folder_menu_gives_back_the_row_and_z_goes_on_back(queue):
    queue.keyboard.type("jjv")
    queue.keyboard.press("Escape")
    queue.keyboard.type("j#")
    expect(subjects(queue)).to_have_text(["Alder", "Birch", "会議室の予約"])
    queue.keyboard.type("kxv")
    queue.keyboard.press("Escape")
    queue.keyboard.type("k!")
    expect(subjects(queue)).to_have_text(["Alder", "会議室の予約"])
    queue.keyboard.type("zz")
    expect(subjects(queue)).to_have_count(4)
    queue.keyboard.type("z")
    expect(queue.locator("#announcement")).to_contain_text("Nothing more to undo")


def test_tabbing_out_of_the_folder_menu_leaves_no_tick_behind(queue):
    queue.keyboard.type("jv")
    queue.locator("#bulk").get_by_label("More actions").focus()
    expect(queue.locator(".menu[open]")).to_have_count(0)
    queue.keyboard.type("j#")
    expect(subjects(queue)).to_have_text(["Alder", "Cedar", "会議室の予約"])


def test_the_look_alike_that_opens_by_itself_moves_with_the_rest(page, user):
    user.api("PUT", "samples/")
    mails = (make_mail("Amulets", f"{OFFER} code{each}x", "druid@amulets.example") for each in range(4))
    first, *others = (user.post_mail(raw)["id"] for raw in mails)
    page.goto(f"/messages/{first}/?in=unsure")
    page.keyboard.type("!")
    expect(page.locator("#news")).to_contain_text("3 similar messages moved to Spam.")
    expect(page.get_by_role("article")).to_contain_text("The filter has moved this message to Spam.")
    assert [user.get(f"messages/{each}/")["is_read"] for each in others] == [False] * 3
    page.keyboard.type("z")
    expect(page.locator(".row", has_text="Amulets")).to_have_count(4)
    expect(page.locator("#news")).to_have_count(0)


def test_all_pages_stay_selected_while_a_message_is_read_and_a_folder_made(page, user):
    for number in range(53):
        user.post_mail(make_mail(f"Note {number}"))
    page.goto("/unsure/")
    page.get_by_label("Select all on this page").click()
    page.get_by_label("Select every message in this list").click()
    page.locator(".row-link").first.click()
    expect(page.get_by_role("article")).to_be_visible()
    expect(page.locator("#bulk output")).to_have_text("All selected")
    page.go_back()
    expect(page.get_by_text("Open a message to see why")).to_be_visible()
    expect(page.locator("#bulk output")).to_have_text("All selected")
    page.locator("#bulk").get_by_label("Move to a folder").click()
    page.get_by_role("link", name="Make a folder").click()
    expect(page.get_by_label("Call the folder")).to_be_focused()
    page.keyboard.type("Kept\n")
    expect(page.get_by_role("link", name="Kept", exact=True)).to_be_visible()
    page.locator("#bulk").get_by_label("Move to a folder").click()
    button(page, "Kept").click()
    expect(page.locator("#announcement")).to_contain_text("53 messages moved to Kept.")


def rows_once_idle(page):
    page.keyboard.type("?")  # A key waits for whatever a click began.
    button(page, "Close").click()
    return subjects(page).count()


def test_a_double_click_acts_once_whether_or_not_the_next_message_has_come(queue):
    for left, scope, name in ((3, ".row", "Spam"), (2, ".reader", "Spam"), (1, ".reader", "Move to Trash")):
        if scope == ".reader":
            queue.locator(".row-link").first.click()
            rows_once_idle(queue)
        button(queue.locator(scope).first, name).click()
        expect(subjects(queue)).to_have_count(left)
        queue.mouse.down(click_count=2)
        queue.mouse.up(click_count=2)
        assert rows_once_idle(queue) == left
    queue.keyboard.type("z")
    expect(subjects(queue)).to_have_count(2)
    button(queue.locator(".reader"), "Move to Trash").dblclick()
    assert rows_once_idle(queue) == 1
    expect(queue.locator("#announcement")).to_contain_text("1 message moved to Trash.")


def test_an_input_method_keeps_its_keys_and_its_enter(queue, user):
    ime = queue.context.new_cdp_session(queue)

    def compose(text, *keys):
        ime.send("Input.imeSetComposition", {"text": text, "selectionStart": 0, "selectionEnd": len(text)})
        for key in keys:
            ime.send(
                "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229}
            )

    queue.keyboard.type("j/")
    compose("かいぎ", "e", "n", "#", "Escape")
    user.post_mail(make_mail("Damson"))
    expect(subjects(queue)).to_have_count(5)
    compose("会議", "Enter")
    ime.send("Input.insertText", {"text": "会議"})
    expect(queue.get_by_role("searchbox")).to_have_value("会議")
    expect(queue).to_have_url("/unsure/")
    queue.keyboard.press("Enter")
    expect(subjects(queue)).to_have_text(["会議室の予約"])

    queue.get_by_text("New folder").click()
    expect(queue.get_by_label("Call the folder")).to_be_focused()
    compose("かぞく", "z", "Enter")
    ime.send("Input.insertText", {"text": "家族"})
    queue.keyboard.press("Enter")
    expect(queue.locator("#places").get_by_role("link", name="家族")).to_be_visible()
    expect(queue.get_by_role("link", name="Unsure 5 unread")).to_be_visible()


def test_a_search_typed_before_the_page_has_come_is_text_and_not_keys(queue):
    held = []
    box = queue.get_by_role("searchbox")
    queue.route("**/messages/act/*", lambda route: held.append(route))
    for gone, enter_box in enumerate((lambda: queue.keyboard.type("/"), box.click), 1):
        queue.locator(".row-link").first.focus()
        box.evaluate("box => box.value = ''")
        with queue.expect_request("**/messages/act/*"):
            queue.keyboard.type("#")
        enter_box()
        queue.keyboard.type("ne")
        held.pop().continue_()
        expect(subjects(queue)).to_have_text(NAMES[gone:])
        expect(box).to_be_focused()
        queue.keyboard.type("ed")
        expect(box).to_have_value("need")
