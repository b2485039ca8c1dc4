"""Cuts a text into pieces, so that each word can be shown with its contribution where it stands."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass

from mailfilter.bayes import Explanation
from mailfilter.mail.tokens import Span, describe_token
from mailfilter.senders import is_check

STRENGTHS = 3
# Read past the limit, so that a word which straddles it is not taken for a shorter one.
_OVERLAP = 1000


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    token: str = ""
    contribution: float = 0.0
    strength: int = 0
    """From 1 to `STRENGTHS`, beside the message's strongest token; 0 for text that had no say."""


@dataclass(frozen=True, slots=True)
class TintedText:
    pieces: list[Piece]
    is_cut: bool


def plain(text: str, limit: int) -> TintedText:
    return TintedText([Piece(text[:limit])] if text else [], is_cut=len(text) > limit)


def tint(
    text: str,
    locate: Callable[[str], list[Span]],
    explanation: Explanation,
    limit: int,
    silenced: Collection[str] = (),
) -> TintedText:
    """The pieces join to give the first `limit` characters of the text.

    A word that is `silenced`, by being ignored or left out, keeps its token and has no strength.
    """
    contributions = {
        one.token: one.contribution for one in explanation.contributions if not is_check(one.token)
    }
    strongest = max(map(abs, contributions.values()), default=0.0)
    pieces, position = [], 0
    for span in locate(text[: limit + _OVERLAP]):
        # A word of the subject also counts bare; the stronger of the two is shown.
        spellings = (span.token, describe_token(span.token).word)
        token = max(spellings, key=lambda spelling: abs(contributions.get(spelling, 0)))
        contribution = contributions.get(token, 0.0)
        if (contribution or token in silenced) and span.start < span.end <= limit:
            strength = math.ceil(STRENGTHS * (abs(contribution) / strongest)) if contribution else 0
            pieces.append(Piece(text[position : span.start]))
            pieces.append(Piece(text[span.start : span.end], token, contribution, strength))
            position = span.end
    pieces.append(Piece(text[position:limit]))
    return TintedText([piece for piece in pieces if piece.text], is_cut=len(text) > limit)
