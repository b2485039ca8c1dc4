"""Opens what wraps a message's text or files: winmail.dat, S/MIME, RTF, invitations and uuencoding."""

import re
from pathlib import Path
from typing import Literal

from .confined import run_confined
from .limits import MEGABYTE
from .transfer import decode_body

MAX_SECONDS = 10
MAX_GROWTH = 2 * MEGABYTE
"""By how much the content may be larger than its container."""

Kind = Literal["tnef", "signed", "rtf", "calendar"]

_PROGRAM = Path(__file__).with_name("container_program.py")
_TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")  # the object identifier of RFC 5652 section 5.1

MAX_FILES = 100

# Only lines of the proper length count, so that words cannot be hidden from the filter in a false block.
_UUENCODED = re.compile(
    rb"^begin [0-7]{3,4} ([^\r\n]{1,255})\r?\n"
    rb"(?>M[ -`]{60,61}\r?\n)*+(?:[!-L][ -`]{1,61}\r?\n)?(?:[` ]?\r?\n)?end[ \t]*(?:\r?\n|\Z)",
    re.M,
)
_PGP_BEGIN, _PGP_END = "-----BEGIN PGP MESSAGE-----\n", "\n-----END PGP MESSAGE-----"
_LONGEST_PREAMBLE = 200


def is_tnef(data: bytes) -> bool:
    return data.startswith(_TNEF_SIGNATURE)


def is_signed(data: bytes) -> bool:
    """The bytes decide, because the smime-type parameter is optional."""
    return _SIGNED_DATA in data[:20]


def unpack(kind: Kind, data: bytes) -> tuple[bytes, bool]:
    """The content as a MIME entity, empty if it is unreadable, and whether that is all of it."""
    return run_confined(_PROGRAM, data, kind, str(len(data) + MAX_GROWTH), seconds=MAX_SECONDS)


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
