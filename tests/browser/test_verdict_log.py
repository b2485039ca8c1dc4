from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.support.mail import make_mail


def test_staff_find_a_verdict_that_stored_nothing_and_a_digest_link_works_unsigned(
    site, user, open_page, sign_in
):
    site.python(f"User.objects.filter(username={user.name!r}).update(is_staff=True)")
    raw = make_mail(
        "<i>Quote</i> for April", sender=f"{user.name}@shop.example", Message_ID=f"<{user.name}@shop.example>"
    )
    user.api("POST", "classify/", raw)
    message = user.post_mail(raw)
    page = sign_in()
    page.goto("/dashboard/verdicts/")
    page.get_by_label("Sender, recipient or Message-ID").fill(f"<{user.name}@shop.example>")
    page.keyboard.press("Enter")
    expect(page.locator("#verdicts li")).to_have_count(2)
    expect(page.locator("#verdicts")).to_contain_text("Verdict given to the client")
    assert_accessible(page)

    link = site.python(
        "from mailfilter.triage.accounts.digests import rescue_link\n"
        f"print(rescue_link(Message.objects.get(pk={message['id']})))"
    )
    stranger = open_page(base_url=site.url, viewport={"width": 700, "height": 500})
    stranger.goto(link)
    assert_accessible(stranger)
    stranger.get_by_role("button", name="Not spam").click()
    expect(stranger.get_by_text("It is now in Inbox")).to_be_visible()
