import pytest

from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import terms, tokenise


def body(text):
    return [token for token in tokenise(ParsedMessage(text=text)) if ":" not in token]


def test_body_words_are_bare_folded_and_distinct():
    assert body("Free, FREE Straße! (free)") == ["free", "strasse"]


def test_prices_hosts_and_contractions_stay_whole():
    assert body("Don’t pay $19.95, 50% at example.com.") == [
        "don't",
        "pay",
        "$19.95",
        "50%",
        "at",
        "example.com",
    ]


def test_invisible_characters_do_not_split_a_word():
    assert body("vi\u200bag\xadra") == ["viagra"]


def test_vowel_signs_stay_in_their_word():
    assert body("हिन्दी भाषा") == ["हिन्दी", "भाषा"]


@pytest.mark.parametrize(
    ("text", "pairs"), [("한국어 집", ["한국", "국어", "집"]), ("ภาษา", ["ภา", "าษ", "ษา"])]
)
def test_unspaced_text_gives_character_pairs(text, pairs):
    assert body(text) == pairs


def test_only_the_first_thousand_words_are_read():
    numbered = [f"word{number}" for number in range(3000)]
    assert body(" ".join(numbered)) == numbered[:1000]


def test_terms_are_subject_and_body_words_with_repeats():
    message = ParsedMessage(subject="Buy now", text="buy buy", headers=(("x-mailer", "mutt"),))
    assert terms(message) == ["buy", "now", "buy", "buy"]


def test_runs_of_punctuation_are_tokens_of_their_own():
    assert tokenise(ParsedMessage(subject="Win!!!!!", text="★ now！！")) == [
        "subject:win",
        "language:latin:en",
        "punctuation:subject:!!!",
        "opening:now",
        "win",
        "now",
        "punctuation:body:★",
        "punctuation:body:!!",
    ]


def test_the_words_are_those_that_a_reader_sees():
    tokens = tokenise(ParsedMessage(text="minutes", seen_text="Cheap pills"))
    assert {"cheap", "pills"} <= set(tokens) and "minutes" not in tokens


def test_an_empty_message_has_no_tokens():
    assert tokenise(ParsedMessage()) == []
