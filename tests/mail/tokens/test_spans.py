from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import locate_subject_words, locate_words, terms, tokenise

AWKWARD = [
    *"aZ9 .-'’$%:\n\r>ßİΐﬁ½㈱㍿ﷺＡﾃﾞﾊﾟｰか会議。한국ㄱㅏภา",
    *"\u3099\u0301\u0323\u0345\u1100\u1161\u11a8\u0b47\u0b3e\u0f73\u200b\xad\u3000\ufe0f",
    "[SPAM]",
    "word",
    "x" * 45,
]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=40).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=300)


def marked(text):
    return [(text[span.start : span.end], span.token) for span in locate_words(text)]


def assert_in_order(spans, text):
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
    assert all(before <= after for before, after in pairwise(edges))


def test_spans_cover_the_words_as_they_were_written():
    assert marked("㈱ ﾃﾞｰﾀ、ＡＢＣ Straße ﬁne cafe\u0301!") == [
        ("㈱", "株"),
        ("ﾃﾞｰﾀ", "データ"),
        ("ＡＢＣ", "abc"),
        ("Straße", "strasse"),
        ("ﬁne", "fine"),
        ("cafe\u0301", "café"),
    ]


def test_the_span_of_a_rejoined_word_covers_the_break():
    assert marked("明日の会\r\n議") == [("明日", "明日"), ("の", "の"), ("会\r\n議", "会議")]


def test_a_character_that_two_pairs_share_belongs_to_the_first():
    assert marked("한국어") == [("한국", "한국"), ("어", "국어")]


@pytest.mark.parametrize("line", ["Some ordinary lengthy wording\n", "ﾃﾞｰﾀを確認してください。\n"])
def test_spans_stay_true_through_a_long_padded_text(line):
    text = " " * 9000 + line * 2000
    found = marked(text)
    assert [token for _, token in found] == terms(ParsedMessage(text=text))
    assert set(found) == set(marked(line))


@seeded
@given(texts)
def test_body_spans_agree_with_the_tokens(text):
    spans = locate_words(text)
    message = ParsedMessage(text=text)
    assert [span.token for span in spans] == terms(message)
    assert {span.token for span in spans} == {token for token in tokenise(message) if ":" not in token}
    assert_in_order(spans, text)


@seeded
@given(texts)
def test_subject_spans_agree_with_the_tokens(subject):
    spans = locate_subject_words(subject)
    tokens = [token for token in tokenise(ParsedMessage(subject=subject)) if token.startswith("subject:")]
    assert list(dict.fromkeys(span.token for span in spans)) == tokens
    assert_in_order(spans, subject)


@seeded
@given(texts, texts)
def test_what_stands_around_a_word_does_not_move_its_span(before, after):
    start = len(before) + 2
    spans = locate_words(f"{before}, Ｍark, {after}")
    assert (start, start + 4, "mark") in [(span.start, span.end, span.token) for span in spans]
