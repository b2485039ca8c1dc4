from email.message import EmailMessage

import pytest
from playwright.sync_api import expect

from tests.support.mail import takeout_entry

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def test_loading_remote_images_leaves_the_page_where_it_was(sign_in, site, user):
    mail = EmailMessage()
    mail["Subject"] = "Pictures"
    mail.set_content(f'<img src="{site.url}/static/logo.svg" width=9 height=9><p>Hello</p>', subtype="html")
    page = sign_in(**PHONE)
    page.goto(f"/messages/{user.post_mail(mail.as_bytes())['id']}/")
    load = page.get_by_role("link", name="Load remote images")
    load.evaluate("link => link.scrollIntoView({block: 'center'})")
    views = page.get_by_role("navigation", name="View")
    before = views.bounding_box()
    load.tap()
    expect(page.frame_locator(".message-frame").locator("img")).not_to_have_js_property("naturalWidth", 0)
    expect(page.get_by_role("link", name="Block again")).to_be_focused()
    assert views.bounding_box() == pytest.approx(before, abs=1)


def test_wide_mail_is_readable_under_a_verdict_of_two_lines(sign_in, user):
    column = f"<td><table width=340><tr><td>{'Spring sale, 春のセールのお知らせ. ' * 6}</table>"
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Shop <news@shop.example>", "Wide"
    mail.set_content(
        f'<table width=700><tr><td colspan=2><div style="width:700px">{"Hello there. " * 20}</div>'
        f"<tr>{column}{column}</table>",
        subtype="html",
    )
    page = sign_in(**PHONE)
    page.goto(f"/messages/{user.post_mail(mail.as_bytes())['id']}/")
    root = page.frame_locator(".message-frame").locator("html")
    assert root.evaluate("root => [root.style.zoom, root.scrollWidth - root.clientWidth]") == ["", 0]
    assert root.locator("table table").last.bounding_box()["width"] > 250
    assert page.locator(".verdict").bounding_box()["height"] < 90


def test_a_takeouts_preview_is_readable_and_can_be_discarded(sign_in):
    mbox = b"".join(
        takeout_entry(labels)
        for labels in ("Trash", "Trash,Sent", "Inbox", "A label with a rather long name")
    )
    page = sign_in(**PHONE)
    page.goto("/imports/?by-folder")
    page.locator("[type=file]").set_input_files({"name": "All mail.mbox", "mimeType": "", "buffer": mbox})
    page.locator("form:has([type=file]) .primary").tap()
    assert page.get_by_label("Trash (mail that you sent)").bounding_box()["width"] > 250
    page.get_by_role("button", name="Discard the upload").tap()
    expect(page.locator("main")).to_contain_text("Nothing was imported.")


def test_the_notice_that_the_server_did_not_answer_goes_by_itself(sign_in):
    page = sign_in(**PHONE)
    page.evaluate("document.dispatchEvent(new Event('htmx:sendError'))")
    expect(page.locator("#offline")).to_be_hidden()
