"""Tokens from punctuation, which tells a hard sell (!!!, ***, ★) from a conversation (>, ?)."""

import re

from .folding import fold
from .names import TokenSource

_MAX_TEXT_LENGTH = 3000
_MAX_RUNS = 60

_RUN = re.compile(r"[^\w\s\0-\x1f\x7f-\x9f\u0300-\u036f\u0900-\u0eff]+")
_ASCII_WORDS_TO_SPACES = bytes(code if _RUN.match(chr(code)) else ord(" ") for code in range(256))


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
