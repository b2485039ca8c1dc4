import pytest

from mailfilter.deciding import Mail
from mailfilter.mail.parse import parse_message
from mailfilter.triage.classifier.breakdown.traits import sentence_of_trait
from tests.support.mail import make_mail


def traits(raw):
    found = {token[6:] for token in Mail.of(parse_message(raw)).tokens if token.startswith("trait:")}
    assert all(sentence_of_trait(one).endswith(".") for one in found)
    return found


@pytest.mark.parametrize(
    ("sender", "trait"),
    [
        ("Grand Hotel <news@mail.grandhotel.com>", "name:fits_domain"),
        ("National Parcel Service <info@nps.com>", "name:fits_domain"),
        ("さくら銀行 <info@sakurabank.co.jp>", "name:fits_domain"),
        ("東京ガス <info@tokyo-gas.co.jp>", "name:fits_domain"),
        ("さくら銀行 <info@k3x9q.top>", "name:unrelated"),
        ("Grand Hotel <grandhotel@offers.shop>", "name:fits_mailbox"),
        ("田中 太郎 <tanaka@gmail.com>", "name:fits_mailbox_on_free_mail"),
        ("a@offers.shop", "ending:new"),
        ("a@city.go.jp", "ending:restricted"),
    ],
)
def test_the_sender(sender, trait):
    assert trait in traits(make_mail(sender=sender))


@pytest.mark.parametrize(
    ("body", "trait"),
    [
        ("https://www.example.com/a", "links:own"),
        ("https://other.example/a", "links:unrelated"),
        ("https://bit.ly/3xYz9Q", "link_shortened"),
        ("https://prize.pages.dev/a", "link_to_file_host"),
        ("https://bank.co.jp.k3x9q.top/", "link_poses"),
        ("Call (800) 555-0100 to cancel", "phone_for_link"),
    ],
)
def test_the_links(body, trait):
    assert trait in traits(make_mail(body=body)) - traits(make_mail())


def test_the_header_and_a_bare_image():
    raw = make_mail(
        "Re: Hello",
        '<img src="https://x.example/a.png" width=600>',
        Reply_To="x@gmail.com",
        DKIM_Signature="v=1; d=mailer.example",
    )
    expected = {"replies:free_mail", "thread:pretended", "signed:other", "bare_image", "html_only"}
    assert traits(raw.replace(b"text/plain", b"text/html")) >= expected
