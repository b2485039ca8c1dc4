"""Where each word stands in the text as it was written, so that a page can tint it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ..faults import tolerating_faults
from .names import TokenSource
from .subject import MAX_SUBJECT_WORDS, without_verdict_tags
from .unmasking import unmask_with_origins
from .words import MAX_BODY_WORDS, blocks, placed_words


@dataclass(frozen=True, slots=True)
class Span:
    """`text[start:end]` gave `token`.

    A character that two tokens share belongs to the first. So a character pair after the first covers one
    character, and the second word made from a single character (会社 from ㍿) has an empty span.
    """

    start: int
    end: int
    token: str


def locate_words(text: str) -> list[Span]:
    """Every occurrence of the body words that `tokenise` takes from this text, in order."""
    return list(islice(_spans(text, ""), MAX_BODY_WORDS))


def locate_subject_words(subject: str) -> list[Span]:
    """Every occurrence of the words that `tokenise` takes from this subject, in order."""
    return list(islice(_spans(without_verdict_tags(subject), f"{TokenSource.SUBJECT}:"), MAX_SUBJECT_WORDS))


def _spans(text: str, prefix: str) -> Iterator[Span]:
    end = 0
    for offset, block in blocks(text):
        with tolerating_faults():
            folded, places = unmask_with_origins(block)
            for position, word in placed_words(folded):
                start = max(end, offset + places[position][0])
                end = offset + places[position + len(word) - 1][1]
                yield Span(start, end, prefix + word)
