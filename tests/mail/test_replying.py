from urllib.parse import parse_qs, parse_qsl, unquote, urlsplit

import pytest

from mailfilter.mail.parse import parse_message
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.replying import reply_to


def reply(header, **options):
    return reply_to(parse_message(f"{header}\n\ntext".encode()), **options)


def test_a_reply_is_encoded_as_rfc_6068_asks():
    found = reply("From: a+b@example.com\nSubject: 1+1 納豆\nMessage-ID: <2@x>\nReferences: <0@x> <1@x>")
    assert found.url == (
        "mailto:a%2Bb@example.com?subject=Re%3A%201%2B1%20%E7%B4%8D%E8%B1%86"
        "&In-Reply-To=%3C2%40x%3E&References=%3C0%40x%3E%20%3C2%40x%3E"
    )


@pytest.mark.parametrize(
    ("field", "addresses", "goes_elsewhere"),
    [
        ("A@example.com", ["A@example.com"], False),
        ("List <l@example.com>, m@example.com", ["l@example.com", "m@example.com"], True),
        ('"a..b"@example.jp', ['"a..b"@example.jp'], True),
        ("nobody", ["a@example.com"], False),
        ('<"x@example.net,y"@example.com>', ["a@example.com"], False),
        ("<x\u202e@example.com>", ["a@example.com"], False),
    ],
)
def test_it_goes_to_reply_to_where_that_is_usable(field, addresses, goes_elsewhere):
    found = reply(f"From: a@example.com\nReply-To: {field}")
    assert (found.addresses, found.goes_elsewhere) == (addresses, goes_elsewhere)


def test_a_reply_to_sent_mail_goes_to_its_recipients():
    found = reply("From: me@example.org\nReply-To: me@example.net\nTo: b@example.com", is_sent=True)
    assert (found.addresses, found.goes_elsewhere) == (["b@example.com"], False)


def test_with_no_address_there_is_no_reply():
    assert reply("From: Nobody\nSubject: x") is None


@pytest.mark.parametrize(
    ("subject", "expected"),
    [("RE: x", "RE: x"), ("Report", "Re: Report"), ("", "Re:"), ("x" * 999, "Re: " + "x" * 200)],
    ids=["reply", "plain", "empty", "long"],
)
def test_the_subject_says_re_once(subject, expected):
    url = reply(f"From: a@example.com\nSubject: {subject}").url
    assert parse_qs(urlsplit(url).query) == {"subject": [expected]}


def test_hostile_fields_add_no_field_and_no_line():
    parsed = ParsedMessage(
        subject="Hi\r\nBcc: x@example.net&body=pay#",
        from_address="a?bcc=x&%0A@example.com",
        headers=(("message-id", "<1&attach=/etc/passwd@x>"), ("references", "<\x1b@x>")),
    )
    url = urlsplit(reply_to(parsed).url)
    assert (unquote(url.path), url.fragment) == (parsed.from_address, "")
    assert parse_qs(url.query) == {
        "subject": ["Re: Hi Bcc: x@example.net&body=pay#"],
        "In-Reply-To": ["<1&attach=/etc/passwd@x>"],
        "References": ["<1&attach=/etc/passwd@x>"],
    }


def test_an_id_too_long_to_keep_is_not_quoted():
    assert "In-Reply-To" not in reply(f"From: a@example.com\nMessage-ID: <{'x' * 300}@x>").url


def fields_of(url):
    return dict(parse_qsl(url.partition("?")[2]))


def test_reply_all_copies_everyone_but_the_user():
    header = (
        "From: a@x.jp\nDelivered-To: alias@y.jp\nTo: Me+shop@y.jp, b@x.jp\nCc: A@x.jp, alias@y.jp, c@x.jp"
    )
    assert fields_of(reply(header, own=["me@y.jp"]).url_to_all)["cc"] == "b@x.jp,c@x.jp"
    assert not reply("From: a@x.jp\nTo: unknown@y.jp").url_to_all


def test_the_quotation_is_short_and_leaves_out_older_quotations():
    def url(text):
        return reply_to(parse_message(f"From: a@x.jp\n\n{text}".encode()), attribution="A wrote:").url

    assert fields_of(url("One & two\n\n> old\n-- \nA"))["body"] == "\r\n\r\nA wrote:\r\n> One & two"
    assert len(long := url("会議です。" * 500)) <= 2000 and fields_of(long)["body"].endswith("…")
