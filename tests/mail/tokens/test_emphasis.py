from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.tokens import tokenise


def tokens_from(source, **fields):
    return [
        token.partition(":")[2]
        for token in tokenise(ParsedMessage(**fields))
        if token.startswith(f"{source}:")
    ]


def test_only_the_first_words_are_the_opening():
    assert tokens_from("opening", text="Dear friend aa bb cc dd ee ff gg") == [
        "dear",
        "friend",
        "aa",
        "bb",
        "cc",
        "dd",
        "ee",
        "ff",
    ]


def test_neighbours_in_the_subject_are_pairs():
    assert tokens_from("pair", subject="Last chance today") == ["last chance", "chance today"]


def test_shouted_words_are_one_token_at_either_width():
    assert tokens_from("capitals", subject="FREE!", text="ＦＲＥＥ and NOW, OK, McDONALD") == ["FREE", "NOW"]


def test_a_verdict_header_leaves_no_trace_in_the_order_of_headers():
    headers = (("from", ""), ("x-spam-flag", "YES"), ("to", ""))
    assert tokens_from("order", headers=headers) == ["from to"]
