from base64 import b64encode

import pytest

from mailfilter.mail.charsets import decode_text
from mailfilter.mail.parse import parse_message

PLAIN = b"Content-Type: text/plain\n\nplain"
HTML = b"Content-Type: text/html\n\n<p>rich<img src='cid:a%40b'>"
JAPANESE = "来週の会議のお知らせです。"


def multipart(kind, *parts, boundary=b"b"):
    body = b"".join(b"--%b\n%b\n" % (boundary, part) for part in parts)
    return b"Content-Type: multipart/%b; boundary=%b\n\n%b--%b--\n" % (kind, boundary, body, boundary)


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("CP50220", "iso2022_jp_ext", "ｾｰﾙのお知らせ"),
        ("ISO-2022-JP", "iso2022_jp_ext", "ｾｰﾙのお知らせ"),
        ("iso-2022-jp-2", "iso2022_jp_2", "会議 café"),
        ("iso-2022-kr", "iso2022_kr", "회의"),
        ("GB2312", "gbk", "朱镕基"),
        ("big5", "big5", "會議"),
        ("utf-16", "utf-16", JAPANESE),
        ("utf-16be", "utf-16be", "会議 ᬨ䈛⠀"),
        ("unicode-1-1-utf-7", "utf-7", JAPANESE),
        ("'Windows-31J'", "cp932", "髙①"),
        ("EUC_JP", "euc_jp", JAPANESE),
        ("iso-2022-jp", "cp932", JAPANESE),
        ("us-ascii", "utf-8", JAPANESE),
        ("us-ascii", "iso2022_jp", JAPANESE),
        ("DEFAULT_CHARSET", "cp932", JAPANESE),
        ("zlib", "utf-8", JAPANESE),
        ("unicode_escape", "ascii", "a\\nb"),
    ],
)
def test_a_body_is_decoded_whatever_its_label(label, codec, text):
    header = f"Content-Type: text/plain; charset={label}\nContent-Transfer-Encoding: BASE64\n\n"
    assert parse_message(header.encode() + b64encode(text.encode(codec))).text == text


@pytest.mark.parametrize(
    ("encoding", "body", "text", "partly_read"),
    [
        (b"base64", b"YQ==\nYg==\n", "ab", False),
        (b"base64", b"YWJj ZGVm\n", "abcdef", False),
        (b"base64", b"YWJj!\nZGVm\n", "abcdef", True),
        (b"base64", b"YWJjZ", "abc", True),
        (b"base64", b"YWJj\n\nList footer", "abc\nList footer", False),
        (b"base64", b"This was never encoded.", "This was never encoded.", True),
        (b"quoted-printable", b"a= \nb =ZZ =3d", "ab =ZZ =", False),
        (b"x-uuencode", b"begin 644 a\n#86)C\n`\nend\n", "abc", False),
    ],
)
def test_a_damaged_encoding_gives_what_it_holds(encoding, body, text, partly_read):
    message = parse_message(b"Subject: a\nContent-Transfer-Encoding: %b\n\n%b" % (encoding, body))
    assert (message.text, message.partly_read) == (text, partly_read)


@pytest.mark.parametrize(
    "save",
    [
        lambda raw: raw.replace(b"\n", b"\r"),
        lambda raw: raw.replace(b"\n", b"\r\r\n"),
        lambda raw: b"\r\n\r\n" + raw,
        lambda raw: raw.decode().encode("utf-16"),
        lambda raw: raw.replace(b"--b\n", b"--b \t\n"),
        lambda raw: raw.replace(b"; boundary", b";\nboundary"),
    ],
)
def test_a_message_reads_the_same_however_it_was_saved(save):
    raw = b"Subject: a\n" + multipart(b"alternative", PLAIN + b"\nmore", HTML)
    assert parse_message(save(raw)).text == "plain\nmore"
    assert not parse_message(save(raw)).partly_read


@pytest.mark.parametrize(
    "raw",
    [
        multipart(b"mixed", PLAIN).replace(b"\n--b--\n", b""),
        multipart(b"mixed", PLAIN).replace(b"boundary=b", b"boundary=other"),
        multipart(b"mixed", PLAIN).replace(b"; boundary=b", b""),
        multipart(b"mixed", multipart(b"mixed", PLAIN, boundary=b"bb").replace(b"\n--bb--\n", b"")),
        b"Content-Type: multipart/mixed; boundary=b\n\nplain",
        b"Subject: a\nnot a field\n" + PLAIN,
        b"not a field\nSubject: a\n" + PLAIN,
    ],
)
def test_a_broken_structure_is_mended_and_marked(raw):
    message = parse_message(raw)
    assert (message.text, message.partly_read) == ("plain", True)


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (multipart(b"alternative", HTML, PLAIN), "plain"),
        (multipart(b"alternative", b"\n \n", HTML), "rich"),
        (multipart(b"mixed", HTML, PLAIN), "rich\nplain"),
        (multipart(b"mixed", multipart(b"alternative", PLAIN, HTML), b"\nfooter"), "plain\nfooter"),
        (multipart(b"digest", b"\nSubject: inner\n\nfirst"), "first"),
        (
            multipart(b"report", PLAIN, b"Content-Type: message/delivery-status\n\nStatus: 5"),
            "plain\nStatus: 5",
        ),
        (multipart(b"signed", PLAIN, b"Content-Type: application/pgp-signature\n\nxyz"), "plain"),
        (b"Subject: a\nno blank line", "no blank line"),
        (b"Content-Type: text/plain; format=flowed\n\n> a \n> b\nc \nd\n-- \ne", "> a b\nc d\n-- \ne"),
    ],
)
def test_the_text_is_what_a_reader_sees(raw, text):
    assert parse_message(raw).text == text


def test_only_images_that_the_html_shows_are_inline():
    shown, other = (b"Content-Type: image/png\nContent-ID: <%b>\n\nPNG" % cid for cid in (b"a@b", b"c"))
    message = parse_message(multipart(b"related", HTML, shown, other, b"Content-Type: text/calendar\n\nX"))
    assert [(image.content_id, image.content) for image in message.inline_images] == [("a@b", b"PNG")]
    assert [file.name for file in message.attachments] == ["attachment.png", "attachment.ics"]


def test_encrypted_mail_is_partly_read():
    message = parse_message(b"Content-Type: application/pkcs7-mime; name=smime.p7m\n\nxyz")
    assert (message.text, message.attachments[0].name, message.partly_read) == ("", "smime.p7m", True)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>t</title><style>a{}</style><script>x</script><p>a\n b<p>c<br>d", "a b\n\nc\nd"),
        ("vi<!-- -->a<b>gra</b> <i>&amp;</i>&nbsp;co", "viagra & co"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"),
        ("<pre>a\n  b</pre>", "a\n  b"),
    ],
)
def test_html_becomes_lines_of_text(html, text):
    assert parse_message(b"Content-Type: text/html\n\n" + html.encode()).text == text


def test_bytes_that_break_a_decoder_do_not_lose_the_message():
    assert (
        "hello" in parse_message(b"Content-Type: text/plain; charset=iso-2022-jp-2\n\nhello\x1b.J\x1bNB").text
    )


@pytest.mark.parametrize("label", ["iso-2022-jp", ""])
def test_half_width_kana_in_eight_bits_after_the_roman_escape_are_read(label):
    data = "会議".encode("iso-2022-jp")[:-3] + b"\x1b(J" + "ﾃﾞｰﾀ 1 ﾒｰﾙ".encode("shift_jis") + b"\x1b(B."
    assert decode_text(data, label) == "会議ﾃﾞｰﾀ 1 ﾒｰﾙ."
