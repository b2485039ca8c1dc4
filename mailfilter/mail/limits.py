"""How much one message may ask of the parser."""

from dataclasses import dataclass

MEGABYTE = 1024 * 1024
MAX_HTML_WORK = 1_000_000
"""In rough microseconds of processor time. A newsletter takes about 20,000."""
MAX_TEXT_BYTES = 16 * MEGABYTE
"""One emoji makes Python keep a whole text at four bytes a character, and so each copy of it."""


@dataclass(frozen=True)
class Limits:
    message_bytes: int = 50 * MEGABYTE
    header_bytes: int = MEGABYTE
    parts: int = 20_000
    nesting: int = 50


DEFAULT_LIMITS = Limits()


def size_in_words(size: int) -> str:
    return f"{size // MEGABYTE} MB" if size and size % MEGABYTE == 0 else f"{size:,} bytes"


@dataclass(slots=True)
class Allowance:
    """What one message may still ask for, however many parts it has."""

    html_work: int = MAX_HTML_WORK
    text_bytes: int = MAX_TEXT_BYTES
    containers: int = 4
    """How many more may be opened: each takes a process."""
