import json
import struct
from base64 import b64encode
from pathlib import Path

import compressed_rtf
import pytest
from asn1crypto.cms import ContentInfo

from mailfilter.mail import containers
from mailfilter.mail.charsets import decode_text
from mailfilter.mail.limits import Limits
from mailfilter.mail.parse import parse_message
from mailfilter.mail.safe_html import sanitise
from mailfilter.mail.tokens import tokenise

CASES = Path(__file__).parent / "formats"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
JAPANESE = "来週の会議のお知らせです。資料をご確認ください。"


def mail(content_type, body):
    return f"Content-Type: {content_type}\nContent-Transfer-Encoding: base64\n\n".encode() + b64encode(body)


def signed(entity):
    inner = {"content_type": "data", "content": entity}
    content = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": []}
    return mail(
        "application/x-pkcs7-mime", ContentInfo({"content_type": "signed_data", "content": content}).dump()
    )


def tnef(*attributes):
    return b"\x78\x9f\x3e\x22\0\0" + b"".join(
        struct.pack("<BHHI", level, name, 6, len(data)) + data + struct.pack("<H", sum(data) % 65536)
        for level, name, data in [(1, 0x9007, struct.pack("<II", 932, 0)), *attributes]
    )


def binary_property(name, data):
    return 1, 0x9003, struct.pack("<IHHII", 1, 0x102, name, 1, len(data)) + data + bytes(-len(data) % 4)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_format_is_read_as_its_sender_meant(name):
    expected = EXPECTED[name]
    message = parse_message((CASES / name).read_bytes().replace(b"outlook.example", b"outlook.com"))
    found = {
        "subject": message.subject,
        "from_address": message.from_address,
        "attachments": [file.name for file in message.attachments],
        "says_encrypted": message.is_encrypted,
        "link_warning": bool(sanitise(message).deceptive_links),
    }
    for key in expected.keys() & found:
        assert found[key] == expected[key]
    for text in expected.get("text_contains", []):
        assert text in message.text
        assert text in message.seen_text
    for text in expected.get("text_lacks", []):
        assert text not in message.text
    assert set(expected.get("tokens_contain", [])) <= set(tokenise(message))
    assert message.partly_read == message.is_encrypted


@pytest.mark.parametrize(
    "body",
    [
        (1, 0x800C, "会議".encode("cp932") + b"\0"),
        binary_property(0x1013, "<p>会議</p>".encode("iso2022_jp")),
        binary_property(0x1009, compressed_rtf.compress(rb"{\rtf1\ansi\ansicpg932 \'89\'ef\'8b\'63}")),
    ],
    ids=["plain", "html", "rtf"],
)
def test_winmail_gives_its_body_and_files(body):
    file = [(2, 0x9002, bytes(14)), (2, 0x8010, "表.txt\0".encode("cp932")), (2, 0x800F, b"\0one\r")]
    message = parse_message(mail("application/octet-stream; name=winmail.dat", tnef(body, *file)))
    assert (message.text, message.seen_text, message.partly_read) == ("会議", "会議", False)
    assert [(file.name, file.content) for file in message.attachments] == [("表.txt", b"\0one\r")]


def test_a_body_that_winmail_repeats_is_read_once():
    winmail = mail("application/ms-tnef", tnef((1, 0x800C, b"Hello  there")))
    raw = b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHello there\n--b\n%b\n--b--" % winmail
    assert parse_message(raw).text == "Hello there"


def test_winmail_that_is_cut_short_is_marked_and_offered():
    message = parse_message(mail("application/ms-tnef; name=winmail.dat", tnef((1, 0x800C, b"x" * 50))[:-20]))
    assert (message.partly_read, message.attachments[0].name) == (True, "winmail.dat")


def test_a_library_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(containers, "MAX_SECONDS", 0.5)
    assert parse_message(mail("application/ms-tnef", tnef((1, 0x9003, b"\xff" * 4)))).partly_read


def test_a_container_may_grow_only_so_much(monkeypatch):
    monkeypatch.setattr(containers, "MAX_GROWTH", 100)
    body = binary_property(0x1009, compressed_rtf.compress(rb"{\rtf1 " + b"spam " * 400 + b"}"))
    message = parse_message(mail("application/ms-tnef", tnef(body)))
    assert message.partly_read
    assert 0 < len(message.text) < 1000


def test_containers_within_containers_are_opened_only_so_far():
    raw = b"\nwords"
    for _ in range(4):
        raw = signed(raw)
    assert parse_message(raw).text == "words"
    message = parse_message(signed(raw))
    assert (message.text, message.partly_read, message.is_encrypted) == ("", True, False)


def test_the_limit_on_parts_holds_inside_a_container():
    raw = signed(b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nx\n" * 9 + b"--b--")
    message = parse_message(raw, Limits(parts=5))
    assert (message.text, message.partly_read) == ("", True)


def test_rtf_keeps_half_escaped_japanese_and_surrogate_pairs():
    rtf = rb"{\rtf1\ansi\ansicpg932 \'83A\'95\\\u-10179?\u-8704?}"
    assert parse_message(b"Subject: s\nContent-Type: text/rtf\n\n" + rtf).text.strip() == "ア表😀"


@pytest.mark.parametrize(
    ("codec", "label"),
    [
        ("utf-8", "shift_jis"),
        ("cp932", "utf-8"),
        ("euc_jp", "utf-8"),
        ("iso2022_jp", "shift_jis"),
        ("cp932", "euc-jp"),
        ("euc_jp", "iso-8859-1"),
    ],
)
def test_the_detector_overrules_a_wrong_label(codec, label):
    assert decode_text(JAPANESE.encode(codec), label) == JAPANESE


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("<meta charset=utf-8>café", "iso-8859-1"),
        ("¡¡¡¡ ½½ ÀÉÎÕ ¤¤¤¤ ··········", "latin1"),
        ("联通", "gbk"),
        ("茅", "gbk"),
    ],
)
def test_a_right_label_stands(text, label):
    assert decode_text(text.encode(label), label) == text


def test_what_cannot_be_read_is_marked():
    message = parse_message(mail("text/plain; charset=utf-8", b"caf\xe9 au lait"))
    assert (message.text, message.partly_read) == ("caf\ufffd au lait", True)


def test_shifted_kana_return_to_the_kanji_around_them():
    assert decode_text(b"\x1b$B2q\x0e12\x0f5D\x1b(B", "iso-2022-jp") == "会ｱｲ議"


@pytest.mark.parametrize(
    "text",
    [
        "begin 644 a\nMAKE MONEY\nMORE MONEY\nend\n",
        "> -----BEGIN PGP MESSAGE-----\n> x\n> -----END PGP MESSAGE-----",
    ],
)
def test_text_that_only_resembles_a_block_stays_text(text):
    message = parse_message(mail("text/plain", text.encode()))
    assert (message.text, message.attachments, message.is_encrypted) == (text, (), False)
