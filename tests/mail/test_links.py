import pytest

from mailfilter.mail.links import DeceptiveLink, check_link
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.safe_html import sanitise


@pytest.mark.parametrize(
    ("text", "url", "named", "target"),
    [
        ("https://bank.example/login", "http://evil.test/", "bank.example", "evil.test"),
        ("Sign in at BANK.example", "https://bank.example@evil.test:8/", "bank.example", "evil.test"),
        ("evil.test bank.example", "https://evil.test/", "bank.example", "evil.test"),
        ("bank.example", "https://evil.test\\@bank.example/", "bank.example", "evil.test"),
        ("bank.example", "https://bank.example.evil.test", "bank.example", "bank.example.evil.test"),
        ("bank.example", "https://b\u0430nk.example", "bank.example", "xn--bnk-6cd.example"),
        ("詳細はｂａｎｋ．ｃｏ．ｊｐへ", "https://other.co.jp", "bank.co.jp", "other.co.jp"),
        ("bank\u200b.example", " HT\nTP://192.0.2.1", "bank.example", "192.0.2.1"),
    ],
)
def test_a_link_to_another_site_than_it_names_is_found(text, url, named, target):
    assert check_link(text, url) == DeceptiveLink(named, target)


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("www.Shop.example", "https://shop.EXAMPLE./a"),
        ("news.shop.co.jp", "https://click.shop.co.jp/a"),
        ("https://日本語.jp/", "https://xn--wgv71a119e.jp/"),
        ("https://shop.exampleをご覧ください", "https://shop.example"),
        ("report.pdf, version 3.5", "https://files.example"),
        ("help@shop.example", "https://desk.example"),
        ("shop.example", "mailto:help@desk.example"),
    ],
)
def test_an_honest_link_raises_no_alarm(text, url):
    assert check_link(text, url) is None


@pytest.mark.parametrize("text", ["ODP.NET", "New in ASP.NET.", "Tips (VB.Net)", "ADO.NETの使い方"])
def test_a_product_name_behind_a_click_counter_raises_no_alarm(text):
    assert check_link(text, "https://click.example/1") is None


@pytest.mark.parametrize(
    "text",
    [
        "odp.net",
        "WWW.ODP.NET",
        "ODP.NET/login",
        "http://ODP.NET",
        "MYBANK.NET",
        "PayPal.com",
        "ASP.NET at a.com",
    ],
)
def test_an_address_that_resembles_a_product_name_is_still_found(text):
    assert check_link(text, "https://click.example/1")


SAFE = "https://eur01.safelinks.protection.outlook.com/?url="


@pytest.mark.parametrize(
    ("url", "target"),
    [
        (f"{SAFE}https%3A%2F%2Fevil.test%2F&data=1", "evil.test"),
        (f"https://evil.test/?{SAFE}https%3A%2F%2Fbank.example", "evil.test"),
        ("https://a.safelinks.protection.outlook.com.evil.test/?url=https://bank.example", "evil.test"),
        (f"{SAFE}https://bank.example&url=https://evil.test", "outlook.com"),
    ],
)
def test_safe_links_hides_no_deception(url, target):
    assert check_link("bank.example", url).target_host.endswith(target)


@pytest.mark.parametrize(
    ("text", "links", "is_warned"),
    [
        ("News.com: top stories", 5, False),
        ("News.com", 4, True),
        ("https://news.com", 5, True),
        ("news.com/login", 5, True),
    ],
)
def test_a_name_behind_a_click_counter_is_only_a_mention(text, links, is_warned):
    html = "".join(f'<a href="https://click.example/{number}">{text}</a>' for number in range(links))
    assert bool(sanitise(ParsedMessage(html=html), is_good=True).deceptive_links) == is_warned


@pytest.mark.parametrize(
    ("text", "host", "is_honest"),
    [
        ("www.straße.example", "xn--strae-oqa.example", True),
        ("みほんshop.example", "xn--shop-ze4cxa5l.example", True),
        ("詳しくはwww.みほんshop.exampleへ", "www.みほんshop.example", True),
        ("www.strasse.example", "straße.example", False),
        ("shop.example", "xn--shop-ze4cxa5l.example", False),
        ("bank.example みほんshop.example", "xn--shop-ze4cxa5l.example", False),
    ],
)
def test_an_international_host_is_honest_where_the_text_spells_it(text, host, is_honest):
    assert (check_link(text, f"https://{host}/") is None) is is_honest
