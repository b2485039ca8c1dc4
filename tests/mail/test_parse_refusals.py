import random
import re
from datetime import UTC
from pathlib import Path

import pytest

from mailfilter.mail.errors import NotMail, OverLimit
from mailfilter.mail.limits import Limits
from mailfilter.mail.parse import parse_message

SAMPLES = [path.read_bytes() for path in sorted((Path(__file__).parent / "cases").glob("*.eml"))]
SPLINTERS = [
    *(bytes([byte]) for byte in b"\0\r\n\x1b\xff\"'\\<>(),;:@=*% "),
    *(b"\n\n", b"=?", b"?=", b"=?utf-7?q?+2AA-?=", b"\xed\xa0\x80", b"\n--=_sep\n", b"\n--=_sep--\n"),
    *(b"; charset=utf-16", b"; name*=utf-7''+2AA-", b"; boundary*=utf-8''%E4%BC%9A", b"&#0;&#xd800;"),
    *(b"\nContent-Type: " + kind + b"\n" for kind in (b"message/rfc822", b"multipart/digest", b"text/html")),
    *(b"\nContent-Transfer-Encoding: " + kind + b"\n" for kind in (b"base64", b"uuencode")),
]


def parts(count):
    return b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nx\n" * count + b"--b--"


def nested(depth):
    opening = b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n"
    return b"".join(opening % (level, level) for level in range(depth)) + b"\nx"


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"Dear Ann,\n\nSee you soon.", "no mail header"),
        (b"Note: buy milk\n", "no mail header"),
        (b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nhi", "no mail header"),
        (b'{"subject": "hi"}', "JSON"),
        (b"<!DOCTYPE html><p>hi", "HTML"),
        (bytes(range(256)), "binary"),
        (b"%PDF-1.7", "PDF"),
        (b"!BDN\0", r"\.pst"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.msg"),
        (b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml", "Office"),
        (b"PK\x03\x04" + bytes(26) + b"a.eml", "zip"),
        (b"\x89PNG\r\n", "image"),
    ],
)
def test_what_is_not_mail_is_refused_with_the_reason(raw, reason):
    with pytest.raises(NotMail, match=reason):
        parse_message(raw)


@pytest.mark.parametrize(
    ("limits", "build", "most", "named"),
    [
        (Limits(message_bytes=100), lambda size: b"To: a\n\n".ljust(size, b"x"), 100, "size limit of 100"),
        (Limits(header_bytes=100), lambda size: b"To: ".ljust(size, b"x"), 100, "header .* 100 bytes"),
        (Limits(parts=5), parts, 5, "5 parts"),
        (Limits(nesting=5), nested, 5, "nesting limit of 5"),
    ],
)
def test_a_limit_is_exact_and_named(limits, build, most, named):
    parse_message(build(most), limits)
    with pytest.raises(OverLimit, match=named):
        parse_message(build(most + 1), limits)


def test_ten_thousand_parts_are_all_read():
    assert parse_message(parts(10_000)).text.count("x") == 10_000


@pytest.mark.parametrize("opening", [b"<div>", b"<table><tr><td>"])
def test_deeply_nested_html_keeps_its_text(opening):
    assert parse_message(b"Content-Type: text/html\n\n" + opening * 50_000 + b"deep").text == "deep"


def mutate(raw, chance):
    for _ in range(chance.randint(1, 8)):
        start = chance.randrange(len(raw) + 1)
        added = chance.choice(
            [b"", chance.randbytes(3), chance.choice(SAMPLES), *chance.sample(SPLINTERS, 4)]
        )
        raw = raw[:start] + added + raw[start + chance.choice([0, 0, 1, 20]) :]
    return raw


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_mutated_message_is_read_into_storable_text_or_refused(seed):
    chance = random.Random(seed)
    read = 0
    for _ in range(1000):
        try:
            message = parse_message(mutate(chance.choice(SAMPLES), chance))
        except NotMail:
            continue
        read += 1
        strings = [message.subject, message.from_name, message.from_address, message.list_id]
        strings += [message.text, message.html, *message.part_types, *message.charsets]
        strings += [name + value for name, value in message.headers]
        strings += [person.name + person.address for person in message.to + message.cc]
        strings += [file.name + file.content_id for file in message.attachments + message.inline_images]
        assert not re.search("[\0\ud800-\udfff]", "".join(strings))
        assert message.date is None or message.date.astimezone(UTC) == message.date
    assert read > 900
