"""Also run on PostgreSQL, whose index is another."""

from playwright.sync_api import expect

from tests.support.mail import make_mail


def test_search_finds_the_right_mail_and_names_an_unknown_operator(page, user):
    user.post_mail(make_mail("Right", "C++ next week 🎉", "田中 太郎 <t@example.jp>", Cc="xena@example.org"))
    user.post_mail(make_mail("Wrong", "Cats next weekend. Label: work"))

    def look_for(query):
        page.get_by_role("searchbox").fill(query)
        page.get_by_role("searchbox").press("Enter")
        expect(page.get_by_role("searchbox")).to_have_attribute("value", query)

    for query in ('"next week"', "c++", "from:田中太郎", "🎉", "to:xena"):
        look_for(query)
        expect(page.locator(".row")).to_have_count(1)
        expect(page.locator(".row")).to_contain_text("Right")
        expect(page.locator("#search-notice")).to_have_count(0)
    look_for("label:work")
    expect(page.locator("#search-notice")).to_contain_text("no operator “label:”")
    expect(page.locator(".row")).to_contain_text("Wrong")
