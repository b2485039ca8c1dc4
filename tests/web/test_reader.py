import pytest

from tests.support.mail import deliver


@pytest.mark.parametrize(
    ("content_type", "body", "notice"),
    [
        ("text/html", "<div>" * 50_000 + "deep", "too deeply nested"),
        ("application/pkcs7-mime", "x", "is encrypted"),
        ("application/pdf", "x", "only what is attached"),
        ("multipart/mixed; boundary=b", "--b\n\ncut short", "Only part of this message"),
    ],
    ids=["deep", "encrypted", "attachment", "damaged"],
)
def test_a_message_that_cannot_be_shown_in_full_says_why(signed_in, owner, content_type, body, notice):
    message = deliver(owner, f"From: a@example.com\nContent-Type: {content_type}\n\n{body}".encode())
    page = signed_in.get(f"/messages/{message.pk}/").content.decode()
    assert notice in page
    assert "<iframe" not in page
