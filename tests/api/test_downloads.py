from email.message import EmailMessage
from urllib.parse import quote

from tests.api.client import error_of
from tests.support.mail import deliver, make_mail


def test_the_original_downloads_byte_for_byte(api, owner):
    raw = make_mail("会議/資料") + b"\xff\x00\r\n"
    reply = api.send("GET", f"messages/{deliver(owner, raw).pk}/raw/")
    assert reply.content == raw
    assert reply["Content-Disposition"] == f"attachment; filename*=utf-8''{quote('会議 資料.eml')}"


def test_an_attachment_never_has_the_type_that_its_sender_declares(api, owner):
    mail = EmailMessage()
    mail["From"] = "a@example.com"
    mail.add_attachment(b"<script>", "text", "html", filename="a.html")
    route = f"messages/{deliver(owner, mail.as_bytes()).pk}/attachments"
    reply = api.send("GET", f"{route}/1/")
    assert (reply.content, reply["Content-Type"]) == (b"<script>", "application/octet-stream")
    assert reply["X-Content-Type-Options"] == "nosniff"
    for number in (0, 2):
        assert error_of(api.send("GET", f"{route}/{number}/")) == (404, "not_found")
