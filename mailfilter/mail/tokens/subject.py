"""The words of the subject."""

import re

from .words import words

MAX_SUBJECT_WORDS = 100

_VERDICT = r"(?:(?:possible|probable|suspected) )?(?:spam|ｓｐａｍ|junk|meiwaku|迷惑メール)"
_VERDICT_TAG = re.compile(
    rf"(?:[\[{{【［]|\*{{1,5}}) ?{_VERDICT}(?:-(?:low|med|high))?[ ?:#(\d.)]{{0,15}}(?:[\]}}】］]|\*{{1,5}})"
    rf"|^{_VERDICT}:",
    re.IGNORECASE,
)


def subject_words(subject: str) -> list[str]:
    return words(without_verdict_tags(subject), MAX_SUBJECT_WORDS)


def without_verdict_tags(subject: str) -> str:
    """Blank the likes of [SPAM], which leak another filter's verdict. Every offset stays as it was."""
    return _VERDICT_TAG.sub(lambda tag: " " * len(tag[0]), subject)
