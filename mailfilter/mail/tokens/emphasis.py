"""Tokens from how a message speaks: how it opens, how its subject is phrased, and what it shouts."""

import re
import unicodedata
from itertools import pairwise

from .names import TokenSource, spell

_OPENING_WORDS = 8
_MAX_TEXT_LENGTH = 3000
_MAX_CAPITALS = 100

_ONLY_LETTERS = bytes(code if chr(code).isalnum() and code < 128 else ord(" ") for code in range(256))
# A leading literal lets the search skip from space to space.
_CAPITALS = re.compile(r" ([A-Z]{3,20})(?= )")


def opening_tokens(body_words: list[str]) -> list[str]:
    """A greeting by name, or "Dear friend", says more than the same words further down."""
    return spell(TokenSource.OPENING, body_words[:_OPENING_WORDS])


def subject_pair_tokens(subject_words: list[str]) -> list[str]:
    return spell(TokenSource.SUBJECT_PAIR, map(" ".join, pairwise(subject_words)))


def capitals_tokens(subject: str, text: str) -> list[str]:
    start = f" {subject[:_MAX_TEXT_LENGTH]} {text.lstrip()[:_MAX_TEXT_LENGTH]} "
    if not start.isascii():
        start = unicodedata.normalize("NFKC", start)
    found = _CAPITALS.findall(start.encode().translate(_ONLY_LETTERS).decode())
    return spell(TokenSource.CAPITALS, found[:_MAX_CAPITALS])
