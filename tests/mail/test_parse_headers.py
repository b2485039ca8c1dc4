from base64 import b64encode
from datetime import datetime

import pytest

from mailfilter.mail.parse import parse_message
from mailfilter.mail.stamping import with_return_path


def read(header):
    return parse_message(b"Message-ID: <1@example.jp>\r\n" + header + b"\r\n\r\nbody\r\n")


def word(text, codec, label=None):
    return b"=?%b?B?%b?=" % ((label or codec).encode(), b64encode(text.encode(codec)))


@pytest.mark.parametrize(
    ("sent", "subject"),
    [
        (b"Re: " + word("会議", "utf-8") + b" now", "Re: 会議 now"),
        (word("会", "utf-8") + b"\r\n\t" + word("議", "euc-jp"), "会議"),
        (word("会", "utf-8") + b"\r\n" + word("議", "utf-8"), "会議"),
        (word("会", "utf-16") + b" " + word("議", "utf-16"), "会議"),
        (word("ｾｰﾙ中", "iso2022_jp_ext", "CP50220"), "ｾｰﾙ中"),
        (word("会議", "utf-8", "UTF-8*ja"), "会議"),
        (b"=?utf-8?q?=E4=BC=9A_a?b?=", "会 a?b"),
        (b"=?utf-8?q?a?==?utf-8?q?b?=", "ab"),
        (b"=?utf-8?q?a?=be =?utf-8?q?b?=", "abe b"),
        (b"=?utf-8?q?two words?=", "two words"),
        (b"=?utf-8?B?5Lya6K2wY?=", "会議"),
        (b"=?utf-8?B?5Lya6K2w", "会議"),
        (b"=?utf-8?B?5Lya\r\n 6K2w?=", "会議"),
        (b"=?utf-8?q?a=0D=0Ab=00?=", "a b"),
        (b"is 1+1=? two", "is 1+1=? two"),
        ("会議".encode() + b"\r\nContent-Type: text/plain; charset=Shift_JIS", "会議"),
        ("資料".encode("cp932") + b"\r\nContent-Type: text/plain; charset=Shift_JIS", "資料"),
        ("会議のお知らせです".encode("cp932"), "会議のお知らせです"),
    ],
)
def test_a_subject_is_decoded(sent, subject):
    assert read(b"Subject: " + sent).subject == subject


@pytest.mark.parametrize(
    ("sent", "name", "address"),
    [
        (b"a@example.jp (Ann Lee)", "Ann Lee", "a@example.jp"),
        (b"Lee, Ann <a@example.jp>", "Lee, Ann", "a@example.jp"),
        (b'"Ann \\"A\\" <x>" <a@example.jp>', 'Ann "A" <x>', "a@example.jp"),
        (b"b@example.com <a@example.jp>", "b@example.com", "a@example.jp"),
        (b'"a..b."@example.jp', "", '"a..b."@example.jp'),
        (b"Ann <a@example.jp", "Ann", "a@example.jp"),
        (b'"Ann <a@example.jp>', '"Ann', "a@example.jp"),
        (b"Ann a@example.jp", "Ann", "a@example.jp"),
        (b"News; daily: <a@example.jp>", "News; daily:", "a@example.jp"),
        (b"MAILER-DAEMON <>", "MAILER-DAEMON", ""),
        (b"MAILER-DAEMON", "", "MAILER-DAEMON"),
        (b'"' + word("見本", "utf-8") + b'" <a@example.jp>', "見本", "a@example.jp"),
        (word("見本 <a@example.jp>", "utf-8"), "見本", "a@example.jp"),
        (word("<b@example.com>", "utf-8") + b" <a@example.jp>", "<b@example.com>", "a@example.jp"),
        ("見本 <太郎@例.jp>".encode(), "見本", "太郎@例.jp"),
        ("あぜ社 <a@example.jp>".encode("iso2022_jp"), "あぜ社", "a@example.jp"),
    ],
)
def test_a_sender_is_split_into_name_and_address(sent, name, address):
    message = read(b"From: " + sent)
    assert (message.from_name, message.from_address) == (name, address)


def test_recipients_come_from_groups_and_repeated_fields():
    message = read(b"To: team: a@x.jp, B <b@x.jp>;, root, c@x.jp; d@x.jp,\r\nTo: e@x.jp\r\nCc: nobody:;")
    assert [person.address for person in message.to if "@" in person.address] == [
        f"{n}@x.jp" for n in "abcde"
    ]
    assert [person.name for person in message.to if person.name] == ["B"]
    assert message.cc == ()


def test_the_list_id_is_what_the_brackets_hold():
    assert read(b"List-Id: Study <study.example.jp>").list_id == "study.example.jp"


@pytest.mark.parametrize(
    "sent",
    [
        "Tue, 14 Apr 2026 10:30:00 +0900 (JST)",
        "14 Apr 26 10:30 +09:00",
        "Tue,14 April 2026 10:30:00 GMT+9",
        "Tue, 14 Apr 2026 10:30:00 (JST)",
        "Tue, 14 Apr 2026 10.30.00 +0900",
        "Tue Apr 14 10:30:00 JST 2026",
        "Tue Apr 14 01:30:00 2026",
        "Tue, 14 Apr 2026 01:30:00 -0000",
        "Tue, 14 Apr 2026 01:30:00 +9999",
        "Tue, 14 Apr 0126 1:30:00 XYZ",
        "Monday, April 13, 2026 9:30 PM EDT",
        "14-Apr-2026 03:30:00 CEST",
        "2026-04-14T10:30:00.000+09:00",
        "2026年4月14日 10:30:00 +0900",
        "火, 14 4月 2026 10:30:00 +0900",
    ],
)
def test_a_date_is_read_in_any_usual_form(sent):
    assert read(b"Date: " + sent.encode()).date == datetime.fromisoformat("2026-04-14T01:30Z")


@pytest.mark.parametrize("sent", [b"", b"soon", b"31 Feb 2026 10:30 +0900", b"31 Dec 9999 23:59 -1200"])
def test_an_impossible_date_is_none(sent):
    assert read(b"Date: " + sent).date is None


@pytest.mark.parametrize(
    ("sent", "name"),
    [
        (
            b'filename="' + word("見積", "iso2022_jp") + b"\r\n " + word("書.pdf", "iso2022_jp") + b'"',
            "見積書.pdf",
        ),
        (b"filename=" + word("見積.pdf", "utf-8"), "見積.pdf"),
        (b'filename*0="=?utf-8?B?5Lya"; filename*1="6K2w?=.pdf"', "会議.pdf"),
        (b"filename=old.pdf; filename*1=.pdf; filename*0*=utf-8'ja'%E4%BC%9A", "会.pdf"),
        (b"filename*=utf-8''O'Neil.pdf", "O'Neil.pdf"),
        ('filename="来月の予定表.pdf"'.encode("cp932"), "来月の予定表.pdf"),
        ('filename="あ.pdf"'.encode("iso2022_jp"), "あ.pdf"),
        (b"FileName = my  file.pdf size=3", "my  file.pdf"),
        (b'filename="a;b.pdf', "a;b.pdf"),
        (b'filename="C:\\tmp\\..\\a.pdf"', "a.pdf"),
        (b'filename=".."', "attachment.pdf"),
    ],
)
def test_a_file_gets_its_name(sent, name):
    message = read(b"Content-Type: application/pdf\r\nContent-Disposition: attachment; " + sent)
    assert [file.name for file in message.attachments] == [name]


def test_fields_are_found_by_name_topmost_first():
    message = parse_message(b"Received: a\nSubject: s\nRECEIVED: b\n\n")
    assert message.fields["received"] == ["a", "b"]
    assert (message.header("received"), message.header("to")) == ("a", "")


@pytest.mark.parametrize("sender", ["", "ann@example.org", "j\udce9@example.org"])
def test_mail_reads_at_delivery_as_it_will_once_stored(sender):
    raw = b"Return-Path: <forged@example.com>\nSubject: s\n\ntext"
    assert parse_message(raw, return_path=sender) == parse_message(with_return_path(raw, sender))
