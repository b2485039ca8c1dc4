from mailfilter.mail.parse import parse_message
from mailfilter.mail.parsed import Link, ParsedMessage
from mailfilter.mail.tokens import tokenise


def parsed_html(html):
    return parse_message(f"Content-Type: text/html\n\n{html}".encode())


def test_html_gives_its_tags_and_short_attributes():
    html = '<FONT Color="#FF0000" size=7 title="a long sentence, not a setting">Hi</FONT>'
    found = [token for token in tokenise(parsed_html(html)) if token.startswith(("tag:", "attribute:"))]
    assert found == ["tag:font", "attribute:color:#ff0000", "attribute:size:7"]


def test_a_link_gives_the_same_tokens_in_html_and_in_text():
    url = "https://Shop.Example.com/offers?id=12345"
    expected = {"link:shop.example.com", "link:example.com", "link:/offers"}
    assert expected <= set(tokenise(parsed_html(f'<a href="{url}">here</a>')))
    assert expected <= set(tokenise(ParsedMessage(text=f"See {url}")))


def test_a_link_is_known_by_its_host_and_not_by_the_name_before_it():
    tokens = tokenise(parsed_html('<a href="http://bank.example@thief.test:81/">bank</a>'))
    assert "link:thief.test" in tokens
    assert "link:bank.example" not in tokens


def test_the_links_and_images_that_are_shown_are_listed():
    html = "<a href=http://a.example/>Our <b>shop</b></a><img src=a><img src=b width=1><a hidden href=b>b</a>"
    markup = parsed_html(html).markup
    assert (markup.links, markup.images) == ((Link("http://a.example/", "Our shop"),), 1)
