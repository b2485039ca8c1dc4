import math
import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailfilter.mail.tokens import TokenSource
from mailfilter.models import Door
from mailfilter.triage.classifier.breakdown.grouping import group
from mailfilter.triage.classifier.breakdown.naming import ShownToken, show_token
from mailfilter.triage.mailbox import correcting
from mailfilter.web.explanation.tinting import PHRASES_FOR
from mailfilter.web.explanation.waterfall import Opened, chart, round_keeping_sum
from tests.support.explanations import random_explanation
from tests.support.mail import SPAM_WORDS, deliver, ham_mail, make_mail, spam_mail, train


def open_page(client, owner, raw, **query):
    return client.get(f"/messages/{deliver(owner, raw).pk}/", query)


@given(st.lists(st.floats(-50, 50), max_size=20))
def test_rounded_terms_stay_close_and_add_up_to_the_rounded_sum(terms):
    figures = round_keeping_sum(terms)
    assert abs(float(sum(figures)) - math.fsum(terms)) <= 0.005 + 1e-9
    assert all(abs(float(figure) - term) <= 0.01 + 1e-9 for figure, term in zip(figures, terms, strict=True))


def figures_add_up(rows, total):
    inside = (figures_add_up(row.rows, row.bar.figure) for row in rows if row.rows)
    return sum(row.bar.figure for row in rows) == total and all(inside)


@pytest.mark.parametrize("seed", range(20))
def test_the_rounded_figures_add_up_at_every_level(seed):
    explanation, parsed = random_explanation(seed)
    drawn = chart(explanation, group(explanation, parsed), {}, Opened(is_all=True))
    assert drawn.total.figure == round(Decimal(explanation.log_odds), 2)
    assert figures_add_up(drawn.groups, drawn.total.figure - drawn.prior.figure)


def test_the_page_leads_with_a_sentence_and_ends_on_the_log_odds(signed_in, owner):
    train(owner)
    page = open_page(signed_in, owner, spam_mail())
    assert "This looks like spam, mainly because of its wording (“" in page.text
    total = Decimal(re.findall(r'<data value="([^"]+)"', page.text)[-1])
    assert total == round(Decimal(page.context["explained"].log_odds), 2)


def test_words_are_tinted_where_they_were_written(signed_in, owner):
    train(owner)
    body = "ﾃﾞｰﾀの会議で ＰＲＩＺＥ を\n"
    pieces = open_page(signed_in, owner, make_mail(body=body), tint="all").context["text"].pieces
    assert "".join(piece.text for piece in pieces).strip() == body.strip()
    leanings = {piece.text: piece.contribution > 0 for piece in pieces if piece.strength}
    assert leanings == {"会議": False, "ＰＲＩＺＥ": True}


def test_only_a_few_passages_are_tinted_until_every_word_is_asked_for(signed_in, owner):
    train(owner)
    body = "claim the prize. " + ". ".join(word for word in SPAM_WORDS if word not in ("claim", "prize"))

    def tinted(**query):
        pieces = open_page(signed_in, owner, make_mail(body=body), **query).context["text"].pieces
        assert "".join(piece.text for piece in pieces).strip() == body
        return "".join(piece.text if piece.strength else "|" for piece in pieces).strip("|")

    passages = re.split(r"\|+", tinted())
    assert len(passages) == PHRASES_FOR and "claim the prize" in passages
    assert len(re.split(r"\|+", tinted(tint="all"))) > PHRASES_FOR


def test_confident_good_mail_opens_plain_until_asked_why(signed_in, owner):
    train(owner)
    page = open_page(signed_in, owner, ham_mail()).text
    assert "quiet-verdict" in page and 'class="tint' not in page and 'id="why"' not in page
    page = open_page(signed_in, owner, ham_mail(), why=1).text
    assert "This looks like good mail" in page and 'class="tint ham' in page and 'id="why"' in page


def test_good_mail_that_the_user_calls_spam_is_explained_at_once(signed_in, owner):
    train(owner)
    correcting.label(owner, [deliver(owner, ham_mail()).pk], "spam", Door.WEB)
    assert 'id="why"' in open_page(signed_in, owner, ham_mail()).text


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
