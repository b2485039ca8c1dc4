import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailfilter.mail.parsed import Attachment, Correspondent, Markup, ParsedMessage
from mailfilter.mail.tokens import locate_words, tokenise
from mailfilter.mail.tokens.words import MAX_BODY_WORDS
from tests.mail.tokens.test_markup import parsed_html

MILLION = 1_000_000


def assert_well_formed(tokens):
    assert 0 < len(tokens) == len(set(tokens)) <= 2500
    assert all(0 < len(token) <= 100 and not set(token) & set("\0\n\r\t") for token in tokens)


def everywhere(text):
    return ParsedMessage(
        subject=text,
        from_name=text,
        from_address=f"{text}@{text}",
        to=(Correspondent(text, text),),
        headers=((text, text), ("received", text), ("x-" + "long" * 12, text)),
        text=f"{text} http://{text}",
        markup=Markup((text,), (("size", text), (text, text)), (f"http://{text}/{text}",)),
        part_types=(text, "text/plain"),
        charsets=(text,),
        attachments=(Attachment(text, text, b""),),
    )


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(st.sampled_from("ab.@\0\t\n\r :会ﷺ") | st.characters(codec="utf-8")), st.sampled_from([1, 30]))
def test_any_text_anywhere_gives_well_formed_tokens(text, repeats):
    assert_well_formed(tokenise(everywhere(text * repeats)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit", ["a", "a.", "a ", "あ", "한", "ﷺ", "<div>", "<!--", "<a ", "://", "\u0301\u0323"]
)
def test_endless_repetition_gives_few_tokens(unit):
    text = unit * (MILLION // len(unit))
    assert_well_formed(tokenise(everywhere(text)))
    assert len(locate_words(text)) <= MAX_BODY_WORDS


def test_endless_variety_gives_few_tokens():
    numbers = range(50_000)
    html = "".join(f"<t{n} size={n} href=http://h{n}.example></t{n}>" for n in numbers)
    message = ParsedMessage(
        subject=" ".join(f"s{n}" for n in numbers),
        to=tuple(Correspondent(f"n{n}", f"a{n}@example.org") for n in numbers),
        headers=tuple((f"x-{n}", f"v{n}") for n in numbers),
        text=" ".join(f"http://t{n}.example" for n in numbers),
        markup=parsed_html(html).markup,
        part_types=tuple(f"x/{n}" for n in numbers),
    )
    assert_well_formed(tokenise(message))


@pytest.mark.parametrize("padding", [" ", "\n", "\xa0", "\u3000", "\u200c ", "\u3164", "-", "_ "])
def test_padding_does_not_hide_words_or_links(padding):
    gap = padding * MILLION
    tokens = tokenise(ParsedMessage(text=f"{gap} cheap {gap} pills http://example.com"))
    assert {"cheap", "pills", "link:example.com"} <= set(tokens)


@pytest.mark.parametrize(
    ("opening", "filler", "closing"),
    [("<!--", "<b>", "-->"), ("<style>", "p{}", "</style>"), ("<p>", " ", "</p>")],
)
def test_padding_does_not_hide_tags_or_their_links(opening, filler, closing):
    html = f"{opening}{filler * MILLION}{closing}<a href='http://example.com'>"
    assert {"tag:a", "link:example.com"} <= set(tokenise(parsed_html(html)))
