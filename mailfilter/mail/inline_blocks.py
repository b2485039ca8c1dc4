"""What mail from before MIME puts in the text itself: uuencoded files and PGP blocks."""

import re

from .transfer import decode_body

MAX_FILES = 100

# Only lines of the proper length count, so that words cannot be hidden from the filter in a false block.
_UUENCODED = re.compile(
    rb"^begin [0-7]{3,4} ([^\r\n]{1,255})\r?\n"
    rb"(?:M[ -`]{60,61}\r?\n)*+(?:[!-L][ -`]{1,61}\r?\n)?(?:[` ]?\r?\n)?end[ \t]*(?:\r?\n|\Z)",
    re.M,
)
_PGP_BEGIN, _PGP_END = "-----BEGIN PGP MESSAGE-----\n", "\n-----END PGP MESSAGE-----"
_LONGEST_PREAMBLE = 200


def take_uuencoded(text: bytes) -> tuple[bytes, list[tuple[bytes, bytes]]]:
    """The text without its files, and the name and content of each."""
    files: list[tuple[bytes, bytes]] = []

    def take(block: re.Match[bytes]) -> bytes:
        content, whole = decode_body(block[0], "uuencode", is_text=False)
        if not whole:
            return block[0]
        files.append((block[1], content))
        return b""

    return _UUENCODED.sub(take, text, MAX_FILES) if b"begin " in text else text, files


def is_pgp_message(text: str) -> bool:
    """Unlike a message that quotes a block, or discusses one further down."""
    start = text.find(_PGP_BEGIN, 0, _LONGEST_PREAMBLE)
    return start >= 0 and (not start or text[start - 1] == "\n") and _PGP_END in text
