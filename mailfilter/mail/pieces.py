"""Long text a piece at a time. Splitting or substituting in all of it makes an object for every match."""

import re
from collections.abc import Iterator
from typing import AnyStr

PIECE_LENGTH = 64 * 1024

ANYWHERE = re.compile(".", re.DOTALL)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_LINE_END = re.compile("\n")
_LINE_END_BYTE = re.compile(b"\n")


def pieces(text: AnyStr, after: re.Pattern[AnyStr] | None = None) -> Iterator[AnyStr]:
    """Each but the last ends with a line, or with a match of `after`."""
    ending = after or (_LINE_END if isinstance(text, str) else _LINE_END_BYTE)
    start = 0
    while found := ending.search(text, start + PIECE_LENGTH):
        yield text[start : found.end()]
        start = found.end()
    yield text[start:]


def substitute(
    pattern: re.Pattern[AnyStr], new: AnyStr, text: AnyStr, after: re.Pattern[AnyStr] | None = None
) -> AnyStr:
    """As `pattern.sub`, where no match runs past the end of a piece."""
    if len(text) <= PIECE_LENGTH:
        return pattern.sub(new, text)
    return text[:0].join([pattern.sub(new, piece) for piece in pieces(text, after)])


def count_letters(text: str) -> int:
    return len(substitute(_NOT_LETTERS, "", text, ANYWHERE))


def without_spaces(text: str) -> str:
    return "".join(["".join(piece.split()) for piece in pieces(text, ANYWHERE)])


def lines_of(text: str) -> Iterator[str]:
    """As `text.split("\\n")`."""
    last = ""
    for piece in pieces(text):
        *whole, last = piece.split("\n")
        yield from whole
    yield last
