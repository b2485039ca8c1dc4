"""The words of the subject."""

import re

from .words import words

MAX_SUBJECT_WORDS = 100

_VERDICT_TAG = re.compile(
    r"(?:\[|\{|\*{2,5}) ?(?:(?:possible|probable|suspected) )?(?:spam|junk|meiwaku|迷惑メール)"
    r"[ ?:(\d.)]{0,10}(?:\]|\}|\*{2,5})",
    re.IGNORECASE,
)


def subject_words(subject: str) -> list[str]:
    return words(without_verdict_tags(subject), MAX_SUBJECT_WORDS)


def without_verdict_tags(subject: str) -> str:
    """Blank the likes of [SPAM], which leak another filter's verdict. Every offset stays as it was."""
    return _VERDICT_TAG.sub(lambda tag: " " * len(tag[0]), subject)
