"""The `open_page` fixture fails a test whose pages log an error, as each breach of the CSP does."""

from email.message import EmailMessage

from playwright.sync_api import expect

NEWSLETTER = """<style>p { color: teal }</style><table background="{site}/static/logo.svg"><tr><td>
<p style="margin: 0">Spring news</p><img src="{site}/static/logo.svg" alt="Logo"></table>"""


def test_ordinary_pages_log_no_errors(page, site, user):
    user.api("PUT", "samples/")
    mail = EmailMessage()
    mail["Subject"] = "Newsletter"
    mail.set_content(NEWSLETTER.replace("{site}", site.url), subtype="html")
    page.goto(f"/messages/{user.post_mail(mail.as_bytes())['id']}/")
    expect(page.frame_locator(".message-frame").get_by_text("Spring news")).to_be_visible()
    addresses = page.locator("#sidebar .nav a").evaluate_all("links => links.map(link => link.pathname)")
    assert {"/inbox/", "/history/", "/model/"} <= set(addresses)
    for address in addresses:
        page.locator(f"#sidebar .nav a[href='{address}']").click()
        expect(page.locator(".htmx-request")).to_have_count(0)
        expect(page.get_by_role("main")).to_be_visible()
