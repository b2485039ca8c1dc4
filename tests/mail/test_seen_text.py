import base64
import random
import zlib

import pytest

from mailfilter.mail.errors import OverLimit
from mailfilter.mail.limits import Limits
from mailfilter.mail.parse import parse_message

OFFER = "Buy our wonderful watches today at half of the usual price"


def part(text, kind="text/plain"):
    return f"Content-Type: {kind}\n\n{text}"


def multipart(kind, *parts, boundary="b"):
    body = "".join(f"--{boundary}\n{each}\n" for each in parts)
    return f"Content-Type: multipart/{kind}; boundary={boundary}\n\n{body}--{boundary}--\n"


def attached(content, kind):
    return (
        f"Content-Type: {kind}\nContent-Transfer-Encoding: base64\n\n{base64.encodebytes(content).decode()}"
    )


def read(entity, **limits):
    return parse_message(entity.encode(), Limits(**limits), read_past_limits=True)


def pdf(drawing):
    stream = zlib.compress(b"BT /F 12 Tf " + drawing + b" ET")
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Contents 4 0 R/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(stream), stream),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\nstartxref\n0\n%%EOF\n"


HIDING_STYLES = [
    *("DISPLAY:/**/None", "display&#58;none", r"d\69splay:none", "display:none!important;display:block"),
    *(
        "visibility:hidden",
        "opacity:.01",
        "font-size:0",
        "font-size:5%",
        "font:1pt/2 serif",
        "font-size:calc(0px)",
    ),
    *("color:white", "color:#FEFEFE", "color:rgba(0,0,0,0)", "color:hsl(0 0% 99%)", "color:transparent"),
    *("color:navy;background:#000080", "--a:#fff;color:var(--a)", "max-height:0;overflow:hidden"),
    *("position:absolute;left:-999em", "text-indent:-9999px", "clip:rect(0,0,0,0)", "clip-path:inset(50%)"),
    "transform:scale(0)",
]
HIDING = [
    *(f'<div style="{style}"><b>pad</b></div>' for style in HIDING_STYLES),
    *(
        "<p hidden>pad</p>",
        "<template>pad</template>",
        "<font size=0>pad</font>",
        "<font color=ffffff>pad</font>",
    ),
    "<table bgcolor=black><td>pad</table>",
    "<div><p class='x a'>pad</p></div><style>i, div .a {display:none}</style>",
    "<style><!-- @media screen {#a {color:#fff !important}} --></style><p id=a style='color:red'>pad</p>",
    "<span><div hidden></span>pad</div></span>",
    "<details>pad</details>",
    "<style>@import 'a.css'; p {display:none}</style><p>pad</p>",
    "<style>p:first-child {display:none}</style><p>pad</p>",
    "<style>i + p:not(.b) {display:none} /* } */ p::before {display:block}</style><i></i><p>pad</p>",
    "<style>div { @media (min-width:9px) { p {display:none} } }</style><div><p>pad</p></div>",
    "<style>a {content:'}'; b:url(})} p {display:none}</style><p>pad</p>",
    "<p><font color=white></p><p>pad</font></p>",
]


@pytest.mark.parametrize("html", HIDING)
def test_hidden_text_is_counted_and_not_seen(html):
    message = read(part(f"{html}offer", "text/html"))
    assert (message.seen_text, message.hidden_characters) == ("offer", 3)
    assert "pad" in message.text


@pytest.mark.parametrize(
    "html",
    [
        "<div style='font-size:0'><p style='font-size:14px'>offer</p></div>",
        "<div style='visibility:hidden'><p style='visibility:visible'>offer</p></div>",
        "<font color=white>offer</font><body bgcolor=black>",
        "<div style='background:url(a.png) no-repeat;color:#fff'>offer</div>",
        "<style>@media print {p {display:none}} @media (max-width:480px) {p {display:none}}</style><p>offer",
        "<style>.absent p, p:hover, div > p {display:none}</style><p>offer",
        "<style>.a {display:block} p {display:none}</style><p class=a>offer",
        "<style>p {display:none} p:first-child {display:block}</style><p>offer",
        "<style>p, :invalid-here {display:none}</style><p>offer",
        "<details><summary>offer</summary></details>",
        "<details open>offer</details>",
        "<frameset></frameset>offer",
        "<p hidden><p>offer",
        "<table><td hidden><td>offer",
        "<img hidden><div style='height:0'>offer",
        "<font color=white><a href=x>offer</a>",
    ],
)
def test_ordinary_layout_hides_nothing(html):
    message = read(part(html, "text/html"))
    assert (message.seen_text, message.hidden_characters) == ("offer", 0)


@pytest.mark.parametrize(
    ("html", "seen"),
    [(OFFER, OFFER), ("<img src=a>", " "), ("<p>See the text", "plain"), ("<img width=1 src=a>", "plain")],
)
def test_a_plain_alternative_is_seen_only_beside_a_stub(html, seen):
    assert read(multipart("alternative", part("plain"), part(html, "text/html"))).seen_text == seen


@pytest.mark.parametrize("kind", ["message/rfc822", "application/octet-stream; name=a.EML"])
def test_an_attached_message_is_read(kind):
    message = read(multipart("mixed", part("Look"), attached(f"Subject: Hi\n\n{OFFER}".encode(), kind)))
    assert (message.text, message.seen_text) == ("Look", f"Look\nHi\n{OFFER}")


@pytest.mark.parametrize("depth", [51, 5000])
def test_text_is_read_at_any_depth(depth):
    opening = "".join(f"Content-Type: multipart/mixed; boundary={n}x\n\n--{n}x\n" for n in range(depth))
    entity = opening + multipart("alternative", part("decoy"), part(OFFER, "text/html"))
    message = read(entity)
    assert (message.seen_text, message.is_past_limits, message.partly_read) == (OFFER, True, True)
    with pytest.raises(OverLimit):
        parse_message(entity.encode())


@pytest.mark.parametrize("empty", ["", "Content-Type: text/plain\n"])
def test_text_is_read_after_any_number_of_empty_parts(empty):
    message = read(multipart("mixed", *[empty] * 20_001, part(OFFER)))
    assert (message.seen_text, message.is_past_limits) == (OFFER, True)


PAST_THE_LIMITS = {
    "depth": "<div>" * 600,
    "tags": "<br>" * 41_000,
    "characters": "<i title='" + "a " * 1_100_000 + "'>",
    "sheet": "<style>" + "".join(f".a{n} {{color:red;width:{n}px}}" for n in range(30_000)) + "</style>",
    "matches": "<style>" + "* {color:red}" * 5000 + "</style>" + "<i></i>" * 5000,
    "costly selector": "<style>.a p {color:red}</style><div class='" + "b " * 100_000 + "'>" + "<p>" * 9000,
    "nested rules": "<style>p {" + "&&&& {color:red;" * 50 + "</style>",
    "reopened tags": "<p>" + "".join(f"<b id={n}>" for n in range(20)) + "<p>a" * 5000,
}


@pytest.mark.parametrize("kind", PAST_THE_LIMITS)
def test_text_past_a_limit_is_still_read_and_the_message_is_marked(kind):
    message = read(part(f"{PAST_THE_LIMITS[kind]}<p>offer", "text/html"))
    assert message.is_cut_off and message.seen_text.endswith("offer")


def test_html_is_not_laid_out_again_when_a_message_is_opened_again():
    entity = part("<style>p {color:red}</style><p>once <b>only", "text/html")
    assert read(entity).text is read(entity).text


def test_a_linked_sheet_is_never_read(tmp_path):
    (sheet := tmp_path / "a.css").write_text("p {display:none}")
    html = f"<link rel=stylesheet href='{sheet.as_uri()}'><style>@import '{sheet.as_uri()}';</style><p>offer"
    assert read(part(html, "text/html")).seen_text == "offer"


def test_a_large_embedded_image_meets_no_limit():
    message = read(
        part(f"<img src='data:image/png;base64,{'A' * 3_000_000}'><p hidden>pad<p>offer", "text/html")
    )
    assert (message.seen_text, message.is_cut_off) == ("offer", False)


def test_any_markup_is_read_without_error():
    chance = random.Random(1)
    pieces = [piece for html in HIDING for piece in html.replace("<", "\0<").replace(":", ":\0").split("\0")]
    pieces += ["<style>", "<p style='", "'>", *"{}()[],>+", "1e999", "9" * 5000, "rgb(", "var(", "lab(1 1 1)"]
    for _ in range(2000):
        message = read(part("".join(chance.choices(pieces, k=20)), "text/html"))
        assert "\0" not in message.seen_text


def test_any_structure_is_read_past_the_limits():
    chance = random.Random(1)
    pieces = ["--a\n", "--b\n", "--a--\n", "\n", "text\n", "Content-Type: message/rfc822\n\n"]
    pieces += [
        "Content-Type: multipart/mixed; boundary=a\n\n",
        "Content-Type: multipart/alternative; boundary=b\n\n",
    ]
    for _ in range(2000):
        message = read(pieces[-2] + "".join(chance.choices(pieces, k=30)), parts=3, nesting=1)
        assert message.partly_read or not message.is_past_limits
