"""Cuts text for the search index. Scripts without spaces give character pairs, so any part can be found."""

import re

from .parsed import ParsedMessage
from .tokens.folding import fold
from .tokens.japanese import KANA, KANJI

SEARCHED_CHARACTERS = 100_000
_LONGEST_TERM = 60

_UNSPACED = rf"{KANA}{KANJI}\u0e01-\u0eff\uac00-\ud7a3"
_PIECE = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]{{1,{_LONGEST_TERM}}})")
_ASCII_WORDS = bytes(code if code < 128 and chr(code).isalnum() else ord(" ") for code in range(256))
_LONG_TERM = re.compile(rf"[^ ]{{{_LONGEST_TERM}}}(?=[^ ])")


def terms_of_message(message: ParsedMessage) -> str:
    names = " ".join(attachment.name for attachment in message.attachments[:100])
    fields = (message.from_name, message.from_address, message.subject, names)
    return terms_of(" ".join([*(field[:2000] for field in fields), message.text[:SEARCHED_CHARACTERS]]))


def terms_of(text: str) -> str:
    """The terms in order, each after one space. Those of a text's beginning are a prefix of the text's."""
    folded = fold(text)[: SEARCHED_CHARACTERS + 10_000]
    if folded.isascii():
        words = folded.encode().translate(_ASCII_WORDS).decode().split()
        spaced = " ".join(["", *words])
        return (
            _LONG_TERM.sub(r"\g<0> ", spaced) if max(map(len, words), default=0) > _LONGEST_TERM else spaced
        )
    terms = [""]
    for run, word in _PIECE.findall(folded):
        # The last character stands alone, so that every character begins some term.
        terms += [run[start : start + 2] for start in range(len(run))] if run else [word]
    return " ".join(terms)
