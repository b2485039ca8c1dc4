"""All the tokens of one message."""

import re
from collections.abc import Iterable

from mailfilter.bayes.document import Document

from ..faults import tolerating_faults
from ..parsed import Correspondent, ParsedMessage
from .emphasis import capitals_tokens, opening_tokens, punctuation_tokens, subject_pair_tokens
from .headers import correspondent_tokens, header_tokens
from .languages import language_tokens
from .markup import link_tokens, markup_tokens
from .names import MAX_TOKEN_LENGTH, TokenSource, spell
from .subject import subject_words, without_verdict_tags
from .words import words

TOKENISER_VERSION = 3
"""Raised whenever a message would give other tokens than before."""

WORDS_COUNTED = 1000
"""Of the text. Later words count only in a passage that decides."""

_MAX_LABELS = 20
_LABEL = re.compile(r"[!-~]+")
_EXTENSION = re.compile(r"\.[a-z0-9]{1,8}\Z")


def tokenise(message: ParsedMessage) -> Document:
    """The distinct tokens of a message, always in the same order, and the words of its text."""
    text = message.seen_text or message.text
    tokens: list[str] = []
    in_body: list[str] = []
    with tolerating_faults():
        sender = Correspondent(message.from_name, message.from_address)
        tokens += correspondent_tokens(TokenSource.SENDER, [sender])
        tokens += correspondent_tokens(TokenSource.RECIPIENT, message.to + message.cc)
        tokens += header_tokens(message.headers)
        tokens += _part_tokens(message)
    with tolerating_faults():
        tokens += markup_tokens(message.markup)
        tokens += link_tokens(text)
    if max(map(len, tokens), default=0) > MAX_TOKEN_LENGTH:
        tokens = [token[:MAX_TOKEN_LENGTH] for token in tokens]
    with tolerating_faults():
        subject = without_verdict_tags(message.subject)
        in_subject, in_body = subject_words(message.subject), words(text)
        tokens += spell(TokenSource.SUBJECT, in_subject)
        with tolerating_faults():
            tokens += language_tokens(in_subject + in_body[:WORDS_COUNTED])
            tokens += subject_pair_tokens(in_subject)
            tokens += punctuation_tokens("subject", subject)
            tokens += capitals_tokens(subject, text)
            tokens += opening_tokens(in_body)
        # Bare too, so that what texts have taught about a word carries over to subjects, and back.
        tokens += in_subject
        tokens += in_body[:WORDS_COUNTED]
        tokens += punctuation_tokens("body", text)
    return Document(dict.fromkeys(tokens), in_body)


def terms(message: ParsedMessage) -> list[str]:
    """The words of the subject and the body, bare and with repeats, as the textbook model counts them."""
    return subject_words(message.subject) + words(message.text)


def _part_tokens(message: ParsedMessage) -> list[str]:
    tokens = _label_tokens(TokenSource.PART_TYPE, message.part_types)
    tokens += _label_tokens(TokenSource.CHARSET, message.charsets)
    if message.attachments:
        extensions = (_EXTENSION.search(attachment.name[-9:].lower()) for attachment in message.attachments)
        tokens += _label_tokens(TokenSource.ATTACHMENT_TYPE, (found[0] for found in extensions if found))
    return tokens


def _label_tokens(source: TokenSource, labels: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(labels))[:_MAX_LABELS]
    return spell(source, [label.lower() for label in distinct if _LABEL.fullmatch(label)])
