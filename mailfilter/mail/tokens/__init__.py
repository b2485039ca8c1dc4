"""From a parsed message to the tokens that the models count, and from a token back to its place and name."""

from .message import TOKENISER_VERSION, files_by_token, terms, tokenise, without_file_words
from .names import MAX_TOKEN_LENGTH, TokenName, TokenSource, all_spellings, describe_token, plain_spelling
from .spans import Span, locate_subject_words, locate_words

__all__ = [
    "MAX_TOKEN_LENGTH",
    "TOKENISER_VERSION",
    "Span",
    "TokenName",
    "TokenSource",
    "all_spellings",
    "describe_token",
    "files_by_token",
    "locate_subject_words",
    "locate_words",
    "plain_spelling",
    "terms",
    "tokenise",
    "without_file_words",
]
