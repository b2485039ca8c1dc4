"""Opens what wraps a message's text or files: winmail.dat, signed S/MIME, RTF and invitations."""

from pathlib import Path
from typing import Literal

from .confined import run_confined
from .limits import MEGABYTE

MAX_SECONDS = 10
MAX_GROWTH = 2 * MEGABYTE
"""By how much the content may be larger than its container."""

Kind = Literal["tnef", "signed", "rtf", "calendar"]

_PROGRAM = Path(__file__).with_name("container_program.py")
_TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")  # the object identifier of RFC 5652 section 5.1


def is_tnef(data: bytes) -> bool:
    return data.startswith(_TNEF_SIGNATURE)


def is_signed(data: bytes) -> bool:
    """The bytes decide, because the smime-type parameter is optional."""
    return _SIGNED_DATA in data[:20]


def unpack(kind: Kind, data: bytes) -> tuple[bytes, bool]:
    """The content as a MIME entity, empty if it is unreadable, and whether that is all of it."""
    return run_confined(_PROGRAM, data, kind, str(len(data) + MAX_GROWTH), seconds=MAX_SECONDS)
