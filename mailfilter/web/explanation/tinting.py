"""Cuts a text into pieces, so that a phrase or a word can be shown with its contribution where it stands."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from mailfilter.bayes import Explanation
from mailfilter.mail.tokens import Span, describe_token
from mailfilter.senders import is_check
from mailfilter.triage.classifier.breakdown.grouping import Groups
from mailfilter.triage.classifier.breakdown.topics import ClueKind

STRENGTHS = 3
PHRASES_FOR = 6
PHRASES_AGAINST = 2
FAINTEST_PHRASE = 0.2
"""Beside the strongest."""
# Read past the limit, so that a word which straddles it is not taken for a shorter one.
_OVERLAP = 1000


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    token: str = ""
    contribution: float = 0.0
    strength: int = 0
    """From 1 to `STRENGTHS`, beside the strongest that is tinted; 0 for text that had no say."""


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
            strength = _strength(contribution, strongest)
            pieces.append(Piece(text[position : span.start]))
            pieces.append(Piece(text[span.start : span.end], token, contribution, strength))
            position = span.end
    pieces.append(Piece(text[position:limit]))
    return TintedText([piece for piece in pieces if piece.text], is_cut=len(text) > limit)


@dataclass(frozen=True, slots=True)
class TellingPhrase:
    kind: ClueKind
    start: int
    end: int
    contribution: float
    strength: int


def telling_phrases(groups: Groups, log_odds: float) -> list[TellingPhrase]:
    """The strongest phrases of the subject and the text: a few for the score, and fewer against it."""
    placed = [
        (kind, one.place, one.contribution) for kind in groups for one in groups[kind].parts if one.place
    ]
    placed.sort(key=lambda phrase: -abs(phrase[2]))
    strongest = abs(placed[0][2]) if placed else 0.0
    phrases = [
        TellingPhrase(kind, *place, weight, _strength(weight, strongest))
        for kind, place, weight in placed
        if abs(weight) > FAINTEST_PHRASE * strongest
    ]
    agreeing = [one for one in phrases if one.contribution * log_odds > 0]
    opposing = [one for one in phrases if one.contribution * log_odds <= 0]
    return agreeing[:PHRASES_FOR] + opposing[:PHRASES_AGAINST]


def narrowed(tinted: TintedText, phrases: Sequence[TellingPhrase]) -> TintedText:
    """Tints each phrase as one, the gaps between its words included. Other words become plain text."""
    edges = {edge for phrase in phrases for edge in (phrase.start, phrase.end)}
    pieces, position = [], 0
    for piece in tinted.pieces:
        end = position + len(piece.text)
        cuts = sorted({position, end} | {edge for edge in edges if position < edge < end})
        for start, stop in pairwise(cuts):
            text = piece.text[start - position : stop - position]
            within = next((one for one in phrases if one.start <= start < one.end), None)
            if piece.token and not piece.strength:
                pieces.append(Piece(text, piece.token))
            elif within:
                pieces.append(Piece(text, piece.token, within.contribution, within.strength))
            else:
                pieces.append(Piece(text))
        position = end
    return TintedText(pieces, tinted.is_cut)


def _strength(contribution: float, strongest: float) -> int:
    return math.ceil(STRENGTHS * (abs(contribution) / strongest)) if contribution else 0
