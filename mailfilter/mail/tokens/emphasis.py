"""Tokens from how a message speaks: its opening, its subject's phrases, its capitals and punctuation."""

import re
import unicodedata
from itertools import pairwise

from .folding import fold
from .names import TokenSource, spell

_OPENING_WORDS = 8
_MAX_TEXT_LENGTH = 3000
_MAX_CAPITALS = 100

_ONLY_LETTERS = bytes(code if chr(code).isalnum() and code < 128 else ord(" ") for code in range(256))
# A leading literal lets the search skip from space to space.
_CAPITALS = re.compile(r" ([A-Z]{3,20})(?= )")

_MAX_RUNS = 60

_RUN = re.compile(r"[^\w\s\0-\x1f\x7f-\x9f\u0300-\u036f\u0900-\u0eff]+")
_ASCII_WORDS_TO_SPACES = bytes(code if _RUN.match(chr(code)) else ord(" ") for code in range(256))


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


def punctuation_tokens(field: str, text: str) -> list[str]:
    """The first three characters of each run of punctuation or symbols near the start of a text."""
    start = text.lstrip()[:_MAX_TEXT_LENGTH]
    if start.isascii():
        # The same runs as the pattern finds, by a table look-up.
        runs = start.encode().translate(_ASCII_WORDS_TO_SPACES).decode().split()
    else:
        runs = _RUN.findall(fold(start))
    prefix = f"{TokenSource.PUNCTUATION}:{field}:"
    return [prefix + run[:3] for run in list(dict.fromkeys(runs))[:_MAX_RUNS]]
