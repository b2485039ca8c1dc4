from email.message import EmailMessage

import pytest
from playwright.sync_api import expect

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
