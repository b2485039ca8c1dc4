"""Cuts text for the search index. Scripts without spaces give character pairs, so any part can be found."""

import re
from dataclasses import dataclass

from .faults import tolerating_faults
from .parsed import ParsedMessage
from .tokens.folding import fold
from .tokens.japanese import KANA, KANJI

SEARCHED_CHARACTERS = 100_000
SEARCHED_RECIPIENTS = 100
_LONGEST_TERM = 60

_UNSPACED = rf"{KANA}{KANJI}\u0e01-\u0eff\uac00-\ud7a3"
UNSPACED = re.compile(f"[{_UNSPACED}]")
_PIECE = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]{{1,{_LONGEST_TERM}}})")
_ASCII_WORDS = bytes(code if code < 128 and chr(code).isalnum() else ord(" ") for code in range(256))
_LONG_TERM = re.compile(rf"[^ ]{{{_LONGEST_TERM}}}(?=[^ ])")

# Emoji, currencies and the like, less the characters that rule lines.
_SYMBOLS = r"$\xa2-\xa5\xa9\xae\u20a0-\u20e3\u2190-\u24ff\u25a0-\u2bff\u3030\u303d\U0001f000-\U0001faff"
_FLAG_LETTER = r"[\U0001f1e6-\U0001f1ff]"
# Punctuation is a term only where it changes a word's meaning. One class comes first, as that scans fastest.
_SIGN = re.compile(
    rf"""( [.:+\#%&{_SYMBOLS}] (?:
          (?<=[0-9][.:]) [0-9]{{1,{_LONGEST_TERM}}}     # 3.5, 10:30
        | (?<=[a-z0-9]\+) \+                            # c++, c++11
        | (?<=[a-z0-9][+\#%]) (?![a-z0-9])              # a+, c#, 50%
        | (?<=[a-z]&) (?=[a-z])                         # at&t
        | (?<={_FLAG_LETTER}) {_FLAG_LETTER}
        | (?<=[{_SYMBOLS}])
    ) )""",
    re.VERBOSE,
)
_THOUSANDS_COMMA = re.compile(r",(?<=[0-9],)(?=[0-9]{3}(?![0-9]))")


@dataclass(frozen=True, slots=True)
class Phrase:
    """Terms that stand together."""

    terms: tuple[str, ...]
    is_open: bool
    """The last may be the beginning of a longer one."""

    @classmethod
    def of(cls, terms: str, is_open: bool) -> "Phrase":
        found = terms.split()
        if not found or not UNSPACED.match(found[-1]):
            return cls(tuple(found), is_open)
        # A lone last character is implied by the pair before it, and would match very many terms.
        if len(found) > 1 and UNSPACED.match(found[-2]) and found[-2][1:] == found[-1]:
            return cls(tuple(found[:-1]), is_open=False)
        return cls(tuple(found), is_open=True)

    def __str__(self) -> str:
        """As it stands among a message's terms, if a space follows those."""
        return " ".join(["", *self.terms]) + ("" if self.is_open else " ")


def terms_of_message(message: ParsedMessage) -> str:
    files = " ".join(attachment.name for attachment in message.attachments[:100])
    names = [message.from_name, *(one.name for one in (*message.to, *message.cc)[:SEARCHED_RECIPIENTS])]
    # 田中 太郎 is also written 田中太郎.
    joined = ["".join(name.split()) for name in names if UNSPACED.search(name) and len(name.split()) > 1]
    fields = (", ".join(joined + names[1:]), message.from_name, message.from_address, message.subject, files)
    text = " ".join([*(field[:2000] for field in fields), message.text[:SEARCHED_CHARACTERS]])
    with tolerating_faults():
        return terms_of(text)
    return _words(text.encode("ascii", "replace").decode().lower())


def terms_of(text: str) -> str:
    """The words and signs in order, each after one space."""
    pieces = _SIGN.split(_THOUSANDS_COMMA.sub("", fold(text)[: SEARCHED_CHARACTERS + 10_000]))
    pieces[::2] = map(_words, pieces[::2])
    pieces[1::2] = [f" {sign}" for sign in pieces[1::2]]
    return "".join(pieces)


def signless_terms_of(text: str) -> str:
    """The terms as 1.0.0 cut them."""
    return _words(fold(text))


def _words(folded: str) -> str:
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
