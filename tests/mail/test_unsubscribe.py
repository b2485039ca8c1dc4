import pytest

from mailfilter.mail.parse import parse_message
from mailfilter.mail.unsubscribe import mail_address, web_address


def parsed(field):
    return parse_message(f"From: a@example.com\nList-Unsubscribe: {field}\n\nText".encode())


@pytest.mark.parametrize(
    ("field", "url"),
    [
        ("<http://a.example/1>, (better) <https://a.example/2>", "https://a.example/2"),
        ("<http://a.example/1>", "http://a.example/1"),
        ("<https://a.example/long\n /path?x=1>", "https://a.example/long/path?x=1"),
        ("=?us-ascii?Q?=3Chttps=3A=2F=2Fa=2Eexample=2F=3E?=", "https://a.example/"),
        ("<javascript:alert(1)>, <data:text/html,x>, <file:///x>, <//a.example/>", ""),
        ("<https://bank.example@a.example/>, <https://a.example\\@b.example/>", ""),
        ("<https://a.example:99999/>, <https://a.example:0/>, <https://[::/>, <https:///x>", ""),
        ("<https://a.example/\x01>, <https://а.example/>", ""),
        (f"<https://a.example/{'x' * 4000}>", ""),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_only_a_plain_web_address_is_taken(field, url):
    assert web_address(parsed(field)) == url


@pytest.mark.parametrize(
    ("field", "mailto"),
    [
        ("<MAILTO:a-leave+1=x@a.example>", "mailto:a-leave+1=x@a.example"),
        ("<mailto:a@a.example?bcc=b@b.example&subject=stop&attach=/x>", "mailto:a@a.example?subject=stop"),
        ("<mailto:a@a.example,b@b.example>, <mailto:>", ""),
    ],
)
def test_a_mail_address_keeps_one_recipient_and_its_text(field, mailto):
    assert mail_address(parsed(field)) == mailto
