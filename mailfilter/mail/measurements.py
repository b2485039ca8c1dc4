"""A message as a few numbers, for the Gaussian model."""

from math import log1p
from typing import NamedTuple

from .parsed import ParsedMessage

_MAX_TEXT_LENGTH = 10_000


class Measurements(NamedTuple):
    """Shares run from 0 to 1. The rest are log(1 + count), since counts in mail have a long tail."""

    size: float
    """Characters of text and HTML, and bytes of files."""
    links: float
    recipients: float
    attachments: float
    header_fields: float
    subject_length: float
    line_length: float
    exclamation_marks: float
    currency_signs: float
    capitals_share: float
    subject_capitals_share: float
    digits_share: float
    html_share: float
    quoted_share: float


MEASUREMENT_NAMES = Measurements._fields


def measure(message: ParsedMessage) -> Measurements:
    """Characters and lines are counted near the start of the text, so a long message costs little."""
    start = message.text.lstrip()[:_MAX_TEXT_LENGTH]
    lines = [line for line in start.splitlines() if line.strip()]
    files = message.attachments + message.inline_images
    characters = len(message.text) + len(message.html)
    return Measurements(
        size=log1p(characters + sum(len(file.content) for file in files)),
        links=log1p(max(message.text.count("://"), message.html.count("://"))),
        recipients=log1p(len(message.to) + len(message.cc)),
        attachments=log1p(len(files)),
        header_fields=log1p(len(message.headers)),
        subject_length=log1p(len(message.subject)),
        line_length=log1p(_share(sum(map(len, lines)), len(lines))),
        exclamation_marks=log1p(sum(map((message.subject + start).count, "!！"))),
        currency_signs=log1p(sum(map((message.subject + start).count, "$＄€£¥￥円"))),
        capitals_share=_capitals_share(start),
        subject_capitals_share=_capitals_share(message.subject[:_MAX_TEXT_LENGTH]),
        digits_share=_share(sum(map(str.isdecimal, start)), len(start)),
        html_share=_share(len(message.html), characters),
        quoted_share=_share(sum(line.startswith((">", "＞")) for line in lines), len(lines)),
    )


def _capitals_share(text: str) -> float:
    """Of the letters that have a case."""
    capitals = sum(map(str.isupper, text))
    return _share(capitals, capitals + sum(map(str.islower, text)))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
