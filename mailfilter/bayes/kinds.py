"""A kind of mail that was met in one class only cannot tell the classes apart, however its tokens lean.

A message's languages set the say of its words, and its form the say of its other tokens.
"""

import unicodedata
from functools import lru_cache

LANGUAGE = "language:"
"""Of a token that names a language of the text, as `language:SCRIPT:CODE`."""
FORM = "form:"
"""Of the token that says how the message is made."""
PREFIXES = (LANGUAGE, FORM)
LATIN = "latin"
_WRITTEN_WITH_KANJI = frozenset({"hiragana", "katakana", "katakana-hiragana", "ideographic"})
_WELL_COUNTED = 30
_FAIR_IMBALANCE = 4


def say_of_kind(spam: float, ham: float, spam_total: float, ham_total: float) -> float:
    """The share of their terms that a kind's tokens keep, given how often each class counted it.

    It is whole if each class has met the kind often, or not far more rarely than the other class has.
    """
    if not (spam and ham):
        return 0.0 if spam or ham else 1.0
    balance = (spam / spam_total) / (ham / ham_total)
    in_spam = max(spam / _WELL_COUNTED, _FAIR_IMBALANCE * balance)
    in_ham = max(ham / _WELL_COUNTED, _FAIR_IMBALANCE / balance)
    return min(in_spam, in_ham, 1.0)


def script_of_language(token: str) -> str:
    return token.split(":")[1]


def script_of(word: str) -> str:
    """By its last letter. Empty if it has none."""
    return next(filter(None, map(_script_of_letter, reversed(word))), "")


@lru_cache(maxsize=8192)
def _script_of_letter(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0].lower() if letter.isalpha() else ""
    return "cjk" if script in _WRITTEN_WITH_KANJI else script
