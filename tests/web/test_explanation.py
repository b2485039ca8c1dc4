import math
import re
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from mailfilter.mail.tokens import TokenSource
from mailfilter.web.explanation.naming import ShownToken, show_token
from mailfilter.web.explanation.waterfall import round_keeping_sum
from tests.support.mail import deliver, make_mail, spam_mail, train


def open_page(client, owner, raw):
    return client.get(f"/messages/{deliver(owner, raw).pk}/")


@given(st.lists(st.floats(-50, 50), max_size=20))
def test_rounded_terms_stay_close_and_add_up_to_the_rounded_sum(terms):
    figures = round_keeping_sum(terms)
    assert abs(float(sum(figures)) - math.fsum(terms)) <= 0.005 + 1e-9
    assert all(abs(float(figure) - term) <= 0.01 + 1e-9 for figure, term in zip(figures, terms, strict=True))


def test_the_figures_on_the_page_add_up_to_the_log_odds(signed_in, owner):
    train(owner)
    page = open_page(signed_in, owner, spam_mail())
    *terms, total = (Decimal(text.replace("−", "-")) for text in re.findall(r">([^>]+)</data>", page.text))
    assert len(terms) == 12
    assert sum(terms) == total == round(Decimal(page.context["explained"].judgement.log_odds), 2)


def test_words_are_tinted_where_they_were_written(signed_in, owner):
    train(owner)
    body = "ﾃﾞｰﾀの会議で ＰＲＩＺＥ を\n"
    pieces = open_page(signed_in, owner, make_mail(body=body)).context["text"].pieces
    assert "".join(piece.text for piece in pieces).strip() == body.strip()
    leanings = {piece.text: piece.contribution > 0 for piece in pieces if piece.strength}
    assert leanings == {"会議": False, "ＰＲＩＺＥ": True}


def test_markup_in_mail_stays_text(signed_in, owner):
    page = open_page(signed_in, owner, make_mail("<blink>", "<blink>", '"<blink>" <a@example.com>'))
    assert "&lt;blink&gt;" in page.text
    assert "<blink>" not in page.text


def test_a_long_text_is_cut_and_offered_whole(signed_in, owner):
    page = open_page(signed_in, owner, make_mail(body="some words\n" * 50_000 + "the end"))
    assert len(page.content) < 100_000
    assert "Download the whole text" in page.text
    assert "the end" in signed_in.get(page.request["PATH_INFO"] + "text/").text


def test_every_kind_of_token_has_a_plain_name():
    assert show_token("from:@example.com") == ShownToken("@example.com", "Sender’s domain")
    assert show_token("header:x-priority:high") == ShownToken("high", "In the X-Priority header")
    assert all("Elsewhere" not in show_token(f"{source}:a:b").source for source in TokenSource)
