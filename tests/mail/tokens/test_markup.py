from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import tokenise


def test_html_gives_its_tags_and_short_attributes():
    html = '<FONT Color="#FF0000" size=7 title="a long sentence, not a setting">Hi</FONT>'
    assert tokenise(ParsedMessage(html=html)) == ["tag:font", "attribute:color:#ff0000", "attribute:size:7"]


def test_a_link_gives_the_same_tokens_in_html_and_in_text():
    url = "https://Shop.Example.com/offers?id=12345"
    expected = {"link:shop.example.com", "link:example.com", "link:/offers"}
    assert expected <= set(tokenise(ParsedMessage(html=f'<a href="{url}">here</a>')))
    assert expected <= set(tokenise(ParsedMessage(text=f"See {url}")))


def test_a_link_is_known_by_its_host_and_not_by_the_name_before_it():
    tokens = tokenise(ParsedMessage(html='<a href="http://bank.example@thief.test:81/">bank</a>'))
    assert "link:thief.test" in tokens
    assert "link:bank.example" not in tokens
