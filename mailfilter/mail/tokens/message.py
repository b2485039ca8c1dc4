"""All the tokens of one message."""

import re
from collections.abc import Iterable, Sequence

from mailfilter.bayes.document import Document

from ..faults import tolerating_faults
from ..parsed import Correspondent, ParsedMessage
from .emphasis import capitals_tokens, opening_tokens, punctuation_tokens, subject_pair_tokens
from .headers import correspondent_tokens, header_tokens
from .kinds import form_token, language_tokens
from .markup import link_tokens, markup_tokens
from .names import MAX_TOKEN_LENGTH, TokenSource, spell
from .subject import subject_words, without_verdict_tags
from .words import MAX_BODY_WORDS, words

TOKENISER_VERSION = 3
"""Raised whenever a message would give other tokens than before."""

WORDS_COUNTED = 1000
"""Of the text. Later words count only in a passage that decides."""

FILE_WORDS = f"{TokenSource.ATTACHMENT_TYPE}:text"
"""An attached document was read. The tokens after this one come from such documents alone."""

_MAX_LABELS = 20
_LABEL = re.compile(r"[!-~]+")
_EXTENSION = re.compile(r"\.[a-z0-9]{1,8}\Z")


def tokenise(message: ParsedMessage) -> Document:
    """The distinct tokens of a message, always in the same order, and the words of its text."""
    text = message.own_text if message.seen_text else message.text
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
    if tokens:
        tokens.append(form_token(tokens))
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
    if message.file_texts:
        with tolerating_faults():
            of_files = message.seen_text[len(text) :]
            in_files = words(of_files, max(MAX_BODY_WORDS - len(in_body), 1))
            counted = in_files[: max(WORDS_COUNTED - len(in_body), 0)]
            tokens += [FILE_WORDS, *language_tokens(counted), *counted]
            tokens += [token[:MAX_TOKEN_LENGTH] for token in link_tokens(of_files)]
            in_body = in_body + in_files
    return Document(dict.fromkeys(tokens), in_body)


def files_by_token(message: ParsedMessage) -> dict[str, str]:
    """For each word or link that only attached documents hold, the name of the first that does."""
    files: dict[str, str] = {}
    for file in reversed(message.file_texts):
        text = message.seen_text[file.start : file.end]
        files |= dict.fromkeys([*words(text), *link_tokens(text)], file.name)
    own = frozenset(without_file_words(tokenise(message)) if files else ())
    return {token: name for token, name in files.items() if token not in own}


def without_file_words(tokens: Sequence[str]) -> Sequence[str]:
    return tokens[: tokens.index(FILE_WORDS)] if FILE_WORDS in tokens else tokens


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
