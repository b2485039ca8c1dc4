"""No character may make a stage of reading fail. For a longer run, set FUZZ_ROUNDS."""

import os
import random
import sys
import unicodedata
from collections import defaultdict

import pytest

from mailfilter.mail.parse import parse_message
from mailfilter.mail.search_terms import terms_of_message
from mailfilter.mail.tokens import locate_words, tokenise
from mailfilter.mail.tokens.spacing import close_up
from mailfilter.mail.tokens.words import words
from mailfilter.senders import Facts, Known, assess, keys_for

EVERY = [chr(code) for code in range(1, sys.maxunicode + 1) if not 0xD800 <= code <= 0xDFFF]
ORDINARY = [*"aab1 ..-_'$@,\n", " a b c ", " д ", "é", "会議", "カ", "ｶ", "한", "free", "http://", "<b>"]


def test_a_sign_among_the_cyrillic_letters_is_a_gap():
    assert words("҂ f r e e money") == ["free", "money"]


def test_every_character_may_stand_before_spaced_letters():
    text = "".join(f"{one} a b or " for one in EVERY if unicodedata.category(one) not in ("Cn", "Co"))
    assert len(close_up(text)) == len(text)


@pytest.fixture(scope="module")
def kinds():
    """By block and category, so that a rare kind is drawn as often as the ideographs."""
    found = defaultdict(list)
    for one in EVERY:
        category = unicodedata.category(one)
        found[category, 0 if category in ("Cn", "Co") or one > "\U0001ffff" else ord(one) // 256].append(one)
    return list(found.values())


def test_any_mix_of_characters_is_read_by_every_stage(kinds):
    rng = random.Random(0)
    for kind in kinds * max(int(os.environ.get("FUZZ_ROUNDS", "0")) // len(kinds), 1):
        pools = [kind, kind, rng.choice(kinds), ORDINARY, ORDINARY]
        text = rng.choice(["", "", " ", "."]).join(rng.choice(rng.choice(pools)) for _ in range(40))
        line = text.replace("\n", " ")
        header = "".join(f"{name}: {line}\n" for name in ("Subject", "To", "Date", "List-Id", "Received"))
        body = f"Content-Type: text/{rng.choice(['plain', 'html'])}; charset=utf-8\n\n{text}"
        message = parse_message(f"From: {line} <a@{line[:9]}.example>\n{header}{body}".encode())
        facts = Facts.of(message)
        assert Facts.unpack(facts.pack()) == facts and keys_for(facts)
        assert assess(facts, Known()).is_stranger
        assert b"\0" not in "".join([*tokenise(message), terms_of_message(message)]).encode(), ascii(text)
        assert all(0 <= span.start <= span.end <= len(text) for span in locate_words(text)), ascii(text)
