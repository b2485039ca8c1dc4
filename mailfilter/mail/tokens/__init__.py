"""From a parsed message to the tokens that the models count, and from a token back to its place and name."""

from .message import TOKENISER_VERSION, terms, tokenise
from .names import TokenName, TokenSource, describe_token
from .spans import Span, locate_subject_words, locate_words

__all__ = [
    "TOKENISER_VERSION",
    "Span",
    "TokenName",
    "TokenSource",
    "describe_token",
    "locate_subject_words",
    "locate_words",
    "terms",
    "tokenise",
]
