import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.mail import ham_mail, make_mail, spam_mail


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


@pytest.fixture
def reading(page, user):
    """An open message, whose word "zirconium" one label has taught."""
    for number in range(5):
        user.post_mail(spam_mail(number), "spam")
        user.post_mail(ham_mail(number), "ham")
    user.post_mail(make_mail("Amulets", "zirconium amulets"), "spam")
    user.wait_until_learned()
    message = user.post_mail(make_mail("Again", "zirconium prize 会議"))
    page.goto(f"/messages/{message['id']}/")
    return page


def test_a_word_is_traced_left_out_ignored_and_untaught(reading):
    panel, score = reading.locator(".word-panel"), reading.locator(".waterfall .total data")
    before = score.get_attribute("value")
    reading.locator(".message-text .tint", has_text="zirconium").click()
    expect(panel.locator(".lessons")).to_contain_text("Amulets")
    panel.get_by_role("link", name="Try without it").click()
    expect(reading.locator("#left-out")).to_contain_text("the verdict would be")
    expect(score).not_to_have_attribute("value", before)
    assert_accessible(reading)
    panel.get_by_role("link", name="Put it back").click()
    expect(score).to_have_attribute("value", before)
    button(panel, "Always ignore this word").click()
    expect(reading.locator(".message-text .silenced")).to_have_text("zirconium")
    button(panel, "Stop ignoring this word").click()
    expect(score).to_have_attribute("value", before)
    button(panel, "Undo").click()
    expect(panel).to_contain_text("No label has taught this word")


def test_words_are_one_tab_stop_and_open_by_keyboard(reading):
    stop = reading.locator('.message-text [tabindex="0"]')
    stop.press("ArrowRight")
    expect(stop).to_have_text("prize")
    reading.keyboard.press("Enter")
    expect(reading.locator(".word-panel")).to_be_focused()
    expect(reading.locator("#word-title")).to_have_text("prize")
    reading.keyboard.press("Escape")
    expect(stop).to_be_focused()
    reading.get_by_role("link", name="List every clue").click()
    reading.locator(".clue:has(a) data").first.click()
    reading.get_by_role("link", name="Open as a page").click()
    expect(reading.locator("#word")).to_contain_text("Taught by")
    assert_accessible(reading)


def test_good_mail_opens_plain_and_its_chart_opens_down_to_a_word(reading, user):
    words = ". ".join(f"topic{first}{second}" for first in "abcd" for second in "abcde")
    user.post_mail(make_mail("Topics", words), "ham")
    user.wait_until_learned()
    message = user.post_mail(ham_mail() + f"{words}\n".encode())
    reading.goto(f"/messages/{message['id']}/")
    expect(reading.locator(".tint, .waterfall")).to_have_count(0)
    reading.get_by_role("link", name="Why?").click()
    expect(reading.locator("#summary")).to_contain_text("This looks like good mail")
    stop = reading.locator('.waterfall [tabindex="0"]')
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        stop.press(key)
    expect(stop).to_contain_text("Wording")
    reading.locator("#parts-wording > details > summary", has_text=" more").last.click()
    reading.locator("#parts-wording > [open] [data-token]:visible").last.click()
    expect(reading.locator(".word-panel")).to_contain_text("Topics")
    assert_accessible(reading)


def test_a_sender_is_blocked_and_history_undoes_and_resets(reading):
    reading.locator(".verdict-more > summary").click()
    reading.get_by_text("Always allow, block or file this sender").click()
    button(reading.locator(".quick-rules"), "Block").first.click()
    expect(reading.locator(".verdict")).to_contain_text("Your rule blocks sender@example.com")
    reading.goto("/history/")
    entry = reading.locator(".entries li", has_text="You marked").filter(has_text="Amulets")
    button(entry, "Undo").click()
    expect(entry).to_contain_text("Taken back")
    assert_accessible(reading)
    reading.get_by_role("link", name="Reset…").click()
    button(reading, "Forget everything").click()
    expect(reading.locator("#history")).to_contain_text("Nothing yet")
