from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.evaluation import RECIPES, Task, replay
from mailfilter.evaluation.check_hits import check_hits
from mailfilter.mail.parsed import Attachment, Correspondent, ParsedMessage
from mailfilter.senders import SENT, Facts, Known, assess, keys_for, pairs_of
from mailfilter.senders.authentication import reports_in

SENDERS = {
    "PayPal": "service@paypal.com",
    "Zoë Müller": "zoe@firma.de",
    "Northwind Bank": "alerts@northwindbank.co.uk",
    "Иван Петров": "ivan@zavod.ru",
    "Сбербанк": "info@sber.ru",
    "みどりカード": "info@midori-card.jp",
    "Ann Lee": "ann.lee@gmail.com",
    "Customer Service": "help@shop.example",
    "Kundenservice": "hilfe@laden.example",
    "Sample": "a@example.com",
    "David": "dave@home.example",
}


def message(name="", address="x@stranger.example", *results, **fields):
    headers = tuple(("authentication-results", one) for one in results)
    return ParsedMessage(from_name=name, from_address=address, headers=headers, **fields)


def found(parsed):
    """Judged as the server does, with only the rows that it would load."""
    facts = Facts.of(parsed)
    good = [Facts.of(message(name, address, "mx.example; dmarc=pass")) for name, address in SENDERS.items()]
    sent = Facts.of(
        message("Me Myself", "me@own.example", to=(Correspondent("", "me@own.example"),)), is_sent=True
    )
    pairs = [*(pair for one in good for pair in pairs_of(one, "ham")), *pairs_of(sent, SENT)]
    rows = [(*pair, pairs.count(pair)) for pair in pairs if pair[0] in keys_for(facts)]
    return [one.check for one in assess(facts, Known(rows)).findings]


@pytest.mark.parametrize(
    "name",
    [
        *(
            "PAYPAL",
            "PayPal Security",
            "P a y P a l",
            "ＰａｙＰａｌ",
            "P\u0430yP\u0430l",
            "PayPaI",
            "Pay\u200bPal",
        ),
        *("Müller, Zoë", "Zoe Muller (CEO)", "Dr. Zoë K. Müller", "\u039dorthwind Bank", "ИВАН ПЕТРОВ"),
        *("Northwind Bank Mortgages", "Urgent | Northwind Bank", "[Northwind Bank]", "Сбербанк Поддержка"),
        *("【重要】みどりｶｰﾄﾞ", "みどり力ード お客様窓口", "株式会社みどりカード", "みどりカード不正対策室"),
        *("PayPalサポート", "Ann Lee", "Me Myself"),
    ],
)
def test_a_known_name_is_recognised_however_it_is_dressed(name):
    assert found(message(name, "other@gmail.com")) == ["borrowed_name"]


def test_a_forgery_of_the_recipients_own_address_is_found_at_an_international_domain():
    address = "me@bücher.example"
    forged = message("", address, "mx.example; dmarc=fail", to=(Correspondent("", address),))
    assert found(forged) == ["forged_sender"]


@pytest.mark.parametrize(
    "name", ["Customer Service", "Kundenservice", "David", "Ann Leeson", "Zoë Schmidt", ""]
)
def test_a_common_or_different_name_is_nobodys(name):
    assert found(message(name)) == []


@pytest.mark.parametrize(
    "host",
    [
        *(
            "paypa1.com",
            "paypall.com",
            "papyal.com",
            "p\u0430ypal.com",
            "paypal-secure.com",
            "paypal.com.evil.example",
        ),
        *(
            "northwind-bank.co.uk",
            "northwindbank.com",
            "my-northwindbank-loans.net",
            "rnidori-card.jp",
            "gmai1.com",
        ),
    ],
)
def test_a_look_alike_domain_is_found(host):
    assert found(message("", f"a@{host}")) == ["look_alike_domain"]


@pytest.mark.parametrize(
    "host", ["mail.paypal.com", "firma.at", "other-shop.example", "ship.example", "example.org", "ymail.com"]
)
def test_an_honest_neighbour_is_no_look_alike(host):
    assert found(message("", f"a@{host}")) == []


@pytest.mark.parametrize(
    ("address", "result", "checks"),
    [
        ("new@paypal.com", "mx.example; dmarc=fail", ["forged_sender"]),
        ("service@paypal.com", "mx.example; dmarc=none", []),
        ("service@paypal.com", "elsewhere.example; dmarc=fail", []),
        ("new@gmail.com", "mx.example; dmarc=fail", []),
        ("me@own.example", "mx.example; dmarc=none", []),
    ],
)
def test_only_a_failure_by_someone_known_is_a_forgery(address, result, checks):
    assert found(message("", address, result)) == checks


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            ["spf=pass (ip is 192.0.2.1) smtp.mailfrom=b.example; dmarc=fail action=none"],
            ("", True, False, ()),
        ),
        (["mx 1; dmarc=fail", "mx; dkim=pass header.i=@l.example"], ("mx", True, False, ("l.example",))),
        (["mx; dmarc=fail", None, "mx; dkim=pass header.d=l.example"], ("mx", True, False, ())),
        (['mx; spf=none smtp.mailfrom="x;dmarc=pass "@b.example'], ("mx", False, False, ())),
        (["mx; arc=pass (a (b); dmarc=fail); spf=pass smtp.mailfrom=x@a.example"], ("mx", False, True, ())),
    ],
)
def test_results_are_read_as_servers_write_them(fields, expected):
    headers = [("authentication-results", one) if one else ("received", "by mx") for one in fields]
    assert [one[:4] for one in reports_in(headers, "a.example")] == [expected]


def zipped(name):
    with ZipFile(content := BytesIO(), "w") as archive:
        archive.writestr(name, "")
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "is_posing"),
    [
        ("Invoice.PDF.exe.", b"", True),
        ("invoice          .scr", b"", True),
        ("invoicefdp.exe", b"", True),
        ("invoice.pdf", b"MZ\x90\0", True),
        ("files.zip", zipped("scan.jpg.js"), True),
        ("files.zip", b"PK\x05\x06 damaged", False),
        ("setup.exe", b"MZ\x90\0", False),
        ("jquery.min.js", b"", False),
        ("names.txt", b"MZ is Mozambique", False),
    ],
)
def test_only_a_program_that_poses_as_a_document_is_found(name, content, is_posing):
    attachment = Attachment(name, "application/octet-stream", content)
    assert found(message(attachments=(attachment,))) == ["disguised_program"] * is_posing + ["program"] * (
        name == "setup.exe"
    )


def test_much_hidden_text_and_too_many_parts_count_but_a_preview_line_does_not():
    assert found(message(hidden_characters=150, seen_text="Hello")) == []
    assert found(message(hidden_characters=2000, is_past_limits=True)) == ["hidden_text", "past_limits"]


def test_evaluation_checks_each_message_against_those_before_it():
    recipe = RECIPES["multinomial"]
    mail = [(message("Ann Lee", "ann@home.example"), "ham"), (message("Ann Lee"), "spam")]
    outcomes = replay([recipe.example(*one) for one in mail], recipe.model(Task.SPAM), Task.SPAM)
    assert check_hits(outcomes)["borrowed_name"] == {"ham": 0, "spam": 1}


@given(st.text(), st.text(), st.text())
def test_any_sender_can_be_assessed_and_stored(name, host, result):
    parsed = message(name, f"a@xn--{host}", result, list_id=host)
    found(parsed)
    assert Facts.unpack(Facts.of(parsed).pack()) == Facts.of(parsed)
