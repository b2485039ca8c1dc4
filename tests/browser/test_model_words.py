from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.mail import ham_mail, spam_mail


def test_words_are_searched_and_traced_and_doubtful_labels_settled(page, user):
    for number in range(8):
        user.post_mail(spam_mail(number), "spam")
        user.post_mail(ham_mail(number), "ham")
    user.wait_until_learned()

    page.get_by_role("link", name="Your model").click()
    search = page.get_by_role("searchbox", name="Search words")
    search.fill("ＣＡＳＩ")
    search.press("Enter")
    expect(page.locator("#marks-ham")).to_contain_text("No words here match")
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert "casino" in download.value.path().read_text("utf-8-sig")
    page.locator("#marks-spam").get_by_role("link", name="casino", exact=True).first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("casino")

    user.post_mail(spam_mail(20), "ham")
    user.wait_until_learned()
    page.goto("/model/second-look/")
    page.get_by_role("button", name="Change to spam").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".toast:visible")).to_contain_text("Undone")
    user.wait_until_learned()
    page.reload()
    assert_accessible(page)
    keep = page.get_by_role("button", name="Keep my label")
    offered = keep.count()
    keep.first.click()
    expect(keep).to_have_count(offered - 1)
    page.locator("#kept").get_by_role("button", name="Undo").click()
    expect(keep).to_have_count(offered)
