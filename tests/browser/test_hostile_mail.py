import base64
import threading
from email.headerregistry import Address
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

GIF = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
MARKUP = "\"'><img id=injected src=x>"
HOSTILE = """<meta http-equiv=refresh content="0;url=T/refresh"><link rel=stylesheet href=T/link>
<style>@import "T/import"; @font-face{font-family:f;src:url(T/font)} p{font-family:f}</style>
<body background=T/body onload="fetch('T/onload')"><script>fetch('T/script')</script>
<p style="background:url(T/css);height:2000px">Hello</p><img src=T/pixel><img id=logo src=cid:logo>
<form action=T/form><input name=a><button>Send</button></form><iframe src=T/frame></iframe>
<a href=T/click>https://bank.example</a>"""


@pytest.fixture
def tracker():
    """A server that notes each path asked of it, with the referrer."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen[self.path] = self.headers["Referer"]
            self.send_response(200)
            self.send_header("Content-Type", "text/css" if self.path == "/import" else "image/gif")
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(GIF)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def page(browser, sign_in, site):
    """Console errors are expected here: Chromium reports each thing that the sandbox stops."""
    with browser.new_context(base_url=site.url, storage_state=sign_in().context.storage_state()) as context:
        yield context.new_page()


def html_mail(html):
    mail = EmailMessage()
    mail["From"] = Address(MARKUP, "sender", "example.com")
    mail["Subject"] = MARKUP
    mail["X-Mailer"] = MARKUP
    mail.set_content(html, subtype="html")
    mail.add_related(GIF, "image", "gif", cid="<logo>")
    mail.add_attachment(b"<script>", "text", "html", filename="見積書.html")
    mail.add_attachment(b"x", "text", "plain", filename=MARKUP)
    return mail.as_bytes()


def test_nothing_runs_or_loads_until_the_reader_asks(page, user, tracker):
    url = f"/messages/{user.post_mail(html_mail(HOSTILE.replace('T/', f'{tracker.url}/')))['id']}/"
    page.goto(url)
    frame = page.frame_locator(".message-frame")
    expect(frame.locator("#logo")).to_have_js_property("naturalWidth", 1)
    expect(frame.get_by_text("goes to 127.0.0.1")).to_be_visible()
    expect(page.locator("#deceptive-links")).to_contain_text("bank.example")
    assert page.locator(".message-frame").bounding_box()["height"] > 2000
    assert frame.locator("script, form, input, iframe").count() == 0
    frame.get_by_text("Send").click()
    assert tracker.seen == {}

    with page.expect_response("**/pixel"):
        page.get_by_role("link", name="Load remote images").click()
    with page.context.expect_page() as opened:
        frame.get_by_role("link").click()
    opened.value.wait_for_load_state()
    assert tracker.seen["/pixel"] is tracker.seen["/click"] is None
    assert not tracker.seen.keys() & {"/script", "/onload", "/form", "/frame", "/refresh"}
    page.reload()
    expect(page.get_by_role("link", name="Load remote images")).to_be_visible()


def test_the_policy_stops_disguised_css_even_outside_the_frame(page, user, tracker):
    message = user.post_mail(html_mail(f'<p style="background:u\\72l({tracker.url}/css)">Hello</p>'))
    reply = page.goto(f"/messages/{message['id']}/html/", wait_until="networkidle")
    expect(page.get_by_text("Hello")).to_be_visible()
    assert "sandbox" in reply.headers["content-security-policy"]
    assert tracker.seen == {}


def test_markup_stays_text_on_every_page_and_files_keep_their_names(page, user):
    message = user.post_mail(html_mail(MARKUP.replace("<", "&lt;")), "spam")
    user.wait_until_learned()
    for url in ("/spam/", f"/messages/{message['id']}/", f"/messages/{message['id']}/?view=text"):
        page.goto(url)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("#injected").count() == 0
    expect(page.locator(".attachments")).to_contain_text(MARKUP)
    with page.expect_download() as download:
        page.get_by_role("link", name="見積書.html").click()
    assert download.value.suggested_filename == "見積書.html"
