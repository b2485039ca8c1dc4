"""How a token is spelled: a plain word is bare and never holds a colon; any other is `source:word`."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

MAX_TOKEN_LENGTH = 100


class TokenSource(StrEnum):
    """Where in a message a token was found. Each value but BODY's is the prefix of its tokens."""

    BODY = "body"
    SUBJECT = "subject"
    SUBJECT_PAIR = "pair"
    OPENING = "opening"
    CAPITALS = "capitals"
    PUNCTUATION = "punctuation"
    SENDER = "from"
    RECIPIENT = "to"
    HEADER_VALUE = "header"
    HEADER_PRESENT = "has"
    HEADER_ORDER = "order"
    ROUTE = "route"
    HEADER_SHAPE = "shape"
    LINK = "link"
    HTML_TAG = "tag"
    HTML_ATTRIBUTE = "attribute"
    PART_TYPE = "type"
    LANGUAGE = "language"
    FORM = "form"
    TRAIT = "trait"
    CHARSET = "charset"
    ATTACHMENT_TYPE = "attachment"


_WITH_A_FIELD = (
    TokenSource.HEADER_VALUE,
    TokenSource.HEADER_SHAPE,
    TokenSource.HTML_ATTRIBUTE,
    TokenSource.PUNCTUATION,
)


@dataclass(frozen=True, slots=True)
class TokenName:
    source: TokenSource
    word: str
    field: str = ""
    """The name of the header field or HTML attribute; "subject" or "body" for punctuation; else empty."""


def spell(source: TokenSource, words: Iterable[str]) -> list[str]:
    prefix = source + ":"
    return [prefix + word for word in words]


def describe_token(token: str) -> TokenName:
    """Take a token apart. One whose prefix is unknown, as another version's may be, is kept whole."""
    prefix, colon, word = token.partition(":")
    if not colon or prefix not in list(TokenSource):
        return TokenName(TokenSource.BODY, token)
    source = TokenSource(prefix)
    if source in _WITH_A_FIELD:
        field, _, word = word.partition(":")
        return TokenName(source, word, field)
    return TokenName(source, word, word if source is TokenSource.HEADER_PRESENT else "")


_PLACES_OF_A_WORD = (TokenSource.SUBJECT, TokenSource.OPENING, TokenSource.CAPITALS)


def plain_spelling(token: str) -> str:
    """The bare word for a word of the subject or text, however it was counted; any other token as it is."""
    name = describe_token(token)
    return name.word.lower() if name.source in _PLACES_OF_A_WORD else token


def all_spellings(tokens: Iterable[str]) -> frozenset[str]:
    """The tokens, with every other token that the same words of a subject or text give."""
    plain = set(map(plain_spelling, tokens))
    words = [token for token in plain if ":" not in token]
    placed = spell(TokenSource.SUBJECT, words) + spell(TokenSource.OPENING, words)
    return frozenset([*plain, *placed, *spell(TokenSource.CAPITALS, map(str.upper, words))])
