import pytest

from mailfilter.mail.errors import OverLimit
from mailfilter.mail.parsed import Attachment, ParsedMessage
from mailfilter.mail.safe_html import sanitise


def shown(html, *images):
    return sanitise(ParsedMessage(html=html, inline_images=images)).document


def test_a_newsletter_keeps_its_design():
    document = shown('<style>td>p{color:red}</style><body bgcolor="#123"><table width=600><td style="top:0">')
    for kept in ("td>p{color:red}", '<body bgcolor="#123">', 'width="600"', 'style="top:0"'):
        assert kept in document


def test_only_raster_images_are_embedded():
    images = Attachment("a", "image/png", b"png", "a"), Attachment("b", "image/svg+xml", b"<svg/>", "b")
    document = shown('<img src="cid:a"><img src="cid:b"><img src="data:image/svg+xml,x">', *images)
    assert 'src="data:image/png;base64,cG5n"' in document
    assert "svg" not in document


@pytest.mark.parametrize("url", ["javascript:x()", "data:text/html,x", "/logout/"])
def test_a_link_that_is_no_web_or_mail_address_goes_nowhere(url):
    assert "href" not in shown(f'<a href="{url}">x</a>')


@pytest.mark.parametrize(
    "html",
    ["<div>" * 50_000, "a" * 10_000_000, f'<p><b title="{"a" * 100_000}"></p>' + "<p>a" * 1000],
    ids=["deep", "long", "repeated by the parser"],
)
def test_html_past_a_limit_is_refused(html):
    with pytest.raises(OverLimit):
        shown(html)
