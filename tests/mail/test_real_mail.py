"""Mail as real mailers send it, read back through the API."""

import random
from base64 import b64encode

import pytest
from django.test import Client

from mailfilter.models import Message
from mailfilter.triage.accounts.api_tokens import issue_token
from tests.mail.test_parse_refusals import SAMPLES, mutate

TEXT = "来週の会議の資料を送ります。"
JIS, SJIS, UTF8 = TEXT.encode("iso2022_jp"), TEXT.encode("cp932"), TEXT.encode()
HTML = b"Content-Type: text/html; charset=utf-8\n\n"


@pytest.fixture
def api(owner):
    return Client(headers={"Authorization": f"Bearer {issue_token(owner, 'test')}"})


@pytest.fixture
def read(api):
    def read(raw):
        stored = api.post("/api/v1/messages/", raw + b"\n", "message/rfc822").json()
        return api.get(f"/api/v1/messages/{stored['id']}/").json()

    return read


def plain(label, body, encoding=b"8bit"):
    return b"Content-Type: text/plain; charset=%b\nContent-Transfer-Encoding: %b\n\n%b" % (
        label,
        encoding,
        body,
    )


def multipart(kind, *parts):
    body = b"".join(b"--%b\n%b\n" % (kind, part) for part in parts)
    return b"Content-Type: multipart/%b; boundary=%b\n\n%b--%b--" % (kind, kind, body, kind)


def word(label, data):
    return b"=?%b?B?%b?=" % (label, b64encode(data))


BODIES = {
    "kana by escape": (plain(b"iso-2022-jp", b"\x1b(I1]3\x1b(B"), "ｱﾝｳ"),
    "vendor characters in EUC-JP": (plain(b"euc-jp", b"\xad\xa1\xfc\xe2"), "①髙"),
    "ISO-2022-JP-2": (plain(b"ISO-2022-JP-2", JIS), TEXT),
    "cp50220": (plain(b"cp50220", JIS), TEXT),
    "cp51932": (plain(b"cp51932", TEXT.encode("euc_jp")), TEXT),
    "ISO-2022-JP-MS": (plain(b"ISO-2022-JP-MS", b"\x1b$B-!\x1b(B" + JIS), "①" + TEXT),
    "Windows-31J": (plain(b"Windows-31J", "㈱髙".encode("cp932")), "㈱髙"),
    "GBK called gb2312": (plain(b"gb2312", "朱镕基".encode("gbk")), "朱镕基"),
    "UTF-7 from Exchange": (plain(b"unicode-1-1-utf-7", TEXT.encode("utf-7")), TEXT),
    "Shift_JIS called JIS": (plain(b"iso-2022-jp", SJIS), TEXT),
    "UTF-8 called ASCII": (plain(b"us-ascii", UTF8), TEXT),
    "UTF-16 with a mark": (plain(b"utf-16", b64encode(TEXT.encode("utf-16")), b"base64"), TEXT),
    "base64 padded on each line": (plain(b"utf-8", b"YQ==\nYg==", b"BASE64"), "ab"),
    "base64 and a one-line footer": (
        plain(b"utf-8", b64encode(UTF8) + b"\nSent by the list.", b"base64"),
        TEXT,
    ),
    "base64 and a Japanese footer": (
        plain(b"utf-8", b64encode(b"abc") + b"\n" + UTF8, b"base64"),
        f"abc\n{TEXT}",
    ),
    "lower-case quoted-printable": (plain(b"utf-8", b"caf=c3=a9 1=2", b"Quoted-Printable"), "café 1=2"),
    "a comment after the charset": (plain(b"Shift_JIS(Japanese)", "資料".encode("cp932")), "資料"),
    "a footer beside HTML": (
        multipart(b"mixed", HTML + b"<p>" + UTF8, plain(b"utf-8", b"bye")),
        f"{TEXT}\nbye",
    ),
    "a blank plain part": (multipart(b"alternative", plain(b"utf-8", b" "), HTML + UTF8), TEXT),
    "inline tags and entities": (HTML + "<p>会<b>議</b>&#12399;&nbsp;明日".encode(), "会議は 明日"),
}
SUBJECTS = {
    "kana in Q words": (b"=?iso-2022-jp?Q?=1B(I1]?=\n =?iso-2022-jp?Q?3=1B(B?=", "ｱﾝｳ"),
    "cut under two spellings": (word(b"utf-8", UTF8[:4]) + b" " + word(b"UTF8", UTF8[4:]), TEXT),
    "cut Shift_JIS": (word(b"Shift_JIS", SJIS[:3]) + b"\n\t" + word(b"shift_jis", SJIS[3:]), TEXT),
    "cut inside base64": (
        b"=?utf-8?B?%b?=\n =?utf-8?B?%b?=" % (b64encode(UTF8)[:10], b64encode(UTF8)[10:]),
        TEXT,
    ),
    "cut inside a Q escape": (b"=?utf-8?Q?caf=C3=A?=\n =?utf-8?Q?9?=", "café"),
    "unpadded words": (b"=?utf-8?B?YQ?= =?utf-8?B?Yg?= =?utf-8?B?Y2Q?=", "abcd"),
    "folded inside a word": (b"=?utf-8?B?%b\n %b?=" % (b64encode(UTF8)[:10], b64encode(UTF8)[10:]), TEXT),
    "touching text": (b"Re:" + word(b"ISO-2022-JP", JIS) + b"(2)", f"Re:{TEXT}(2)"),
    "a mark in each word": (word(b"utf-8", b"\xef\xbb\xbfa") + b" " + word(b"utf-8", b"\xef\xbb\xbfb"), "ab"),
    "raw EUC-JP": (TEXT.encode("euc_jp"), TEXT),
    "raw Shift_JIS": (SJIS, TEXT),
    "raw Latin-1": ("Grüße aus München".encode("latin-1"), "Grüße aus München"),
    "folded with a tab": (b"one\n\ttwo", "one\ttwo"),
}
SENDERS = {
    "raw JIS with specials": ("山田、あ＜ぜ".encode("iso2022_jp") + b" <a@example.jp>", "山田、あ＜ぜ"),
    "raw Shift_JIS with a backslash": (
        b'"%b" <a@example.jp>' % "営業部の予定表".encode("cp932"),
        "営業部の予定表",
    ),
    "a quoted word": (b'"%b"<a@example.jp>' % word(b"iso-2022-jp", JIS), TEXT),
    "a name that is an address": (b"b@example.jp <a@example.jp>", "b@example.jp"),
    "an at sign and a comma": (b"Sales @ Acme, Inc. <a@example.jp>", "Sales @ Acme, Inc."),
    "a comment": (b"a@example.jp (%b)" % word(b"utf-8", UTF8), TEXT),
    "doubled brackets": (b"Ann <<a@example.jp>>", "Ann"),
}
FILE_NAMES = {
    "folded words": b'filename="%b\n %b"'
    % (word(b"utf-8", "見積".encode()[:4]), word(b"utf-8", "見積.pdf".encode()[4:])),
    "an unquoted word": b"filename=" + word(b"utf-8", "見積.pdf".encode()),
    "words in pieces": b'filename*0="=?utf-8?B?6KaL56";\n filename*1="mNLnBkZg==?="',
    "a quoted extended value": b"filename*=\"UTF-8'ja'%E8%A6%8B%E7%A9%8D.pdf\"",
    "a charset on each piece": b"filename*0*=utf-8''%E8%A6%8B;\n filename*1*=utf-8''%E7%A9%8D.pdf",
    "raw JIS": b'filename="%b"' % "見積.pdf".encode("iso2022_jp"),
    "Shift_JIS": b"filename*=shift_jis''%8C%A9%90%CF.pdf",
}


@pytest.mark.parametrize(("raw", "text"), BODIES.values(), ids=BODIES)
def test_a_body_is_read(read, raw, text):
    found = read(raw)["text"]
    assert found.startswith(text)
    assert "\ufffd" not in found


@pytest.mark.parametrize(("sent", "subject"), SUBJECTS.values(), ids=SUBJECTS)
def test_a_subject_is_read(read, sent, subject):
    assert read(b"Subject: " + sent)["subject"] == subject


@pytest.mark.parametrize(("sent", "name"), SENDERS.values(), ids=SENDERS)
def test_a_sender_is_read(read, sent, name):
    message = read(b"From: " + sent)
    assert (message["from_name"], message["from_address"]) == (name, "a@example.jp")


@pytest.mark.parametrize("sent", FILE_NAMES.values(), ids=FILE_NAMES)
def test_a_file_name_is_read(read, sent):
    raw = multipart(b"mixed", b"Content-Disposition: attachment;\n %b\n\nx" % sent)
    assert "'見積.pdf'" in str(read(raw)["attachments"])


@pytest.mark.parametrize(
    "raw",
    [plain(b"utf-8", b"see caf\xe9"), plain(b"iso-2022-jp", b"see " + JIS + b"\x0e1]\x0f\xb1")],
    ids=["a wrong label", "kana by shift or in 8 bits"],
)
def test_bytes_outside_the_charset_mark_the_message_partly_read(read, raw):
    message = read(raw)
    assert message["partly_read"]
    assert message["text"].startswith("see ")


@pytest.mark.slow
def test_a_mutated_message_gets_a_verdict_and_a_page(api, owner):
    api.force_login(owner)
    chance = random.Random(0)
    for _ in range(80):
        reply = api.post("/api/v1/messages/", mutate(chance.choice(SAMPLES), chance), "message/rfc822")
        assert reply.status_code in (200, 201, 400, 422)
    assert Message.objects.count() > 70
    for message in Message.objects.all():
        assert message.verdict
        page = f"/messages/{message.pk}/"
        for url in (page, f"/api/v1{page}", f"/api/v1{page}explanation/"):
            assert api.get(url).status_code == 200
