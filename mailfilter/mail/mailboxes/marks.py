"""The marks that mail programs keep on a stored message, in headers of their own."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import dataclass
from email.errors import HeaderParseError
from email.header import decode_header, make_header

from mailfilter.mail.mailboxes.folders import has_unread_label

_HEAD_BYTES = 64 * 1024
_VALUE_BYTES = 4096
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_MARK = re.compile(rb"^(status|x-status|x-mozilla-status2?|x-gmail-labels):(.*(?:\n[ \t].*)*)", re.I | re.M)
# Takeout writes its labels above every field of the message. A sender's come below those of the delivery.
_TAKEOUT_START = re.compile(rb"(?:x-gm-thrid:.*\n)?x-gmail-labels:", re.I)

_MOZILLA_READ = 0x1
_MOZILLA_EXPUNGED = 0x8
_MOZILLA_IMAP_DELETED = 0x200000


@dataclass(frozen=True)
class Marks:
    is_read: bool | None
    is_expunged: bool
    gmail_labels: list[str] | None
    is_from_takeout: bool = False
    is_deleted: bool = False  # flagged so, but still listed in its folder


def read_marks(raw: bytes) -> Marks:
    head = _END_OF_HEADERS.split(raw[:_HEAD_BYTES].removeprefix(BOM_UTF8), maxsplit=1)[0]
    # Programs put their marks at the top, so the first of each wins over any that the sender wrote.
    values = {
        name.lower(): " ".join(value[:_VALUE_BYTES].decode(errors="replace").split())
        for name, value in reversed(_MARK.findall(head))
    }
    is_read, is_expunged, labels = None, False, None
    if re.fullmatch("[ROU]*", status := values.get(b"status", "absent")):
        is_read = "R" in status
    if b"x-gmail-labels" in values:
        labels = _gmail_labels(values[b"x-gmail-labels"])
        is_read = not has_unread_label(labels)
    if re.fullmatch("[0-9A-Fa-f]{4}", mozilla := values.get(b"x-mozilla-status", "")):
        flags = int(mozilla, 16)
        is_read, is_expunged = bool(flags & _MOZILLA_READ), bool(flags & _MOZILLA_EXPUNGED)
    is_deleted = re.fullmatch("[AFT ]*D[AFT ]*", values.get(b"x-status", "")) is not None
    if re.fullmatch("[0-9A-Fa-f]{8}", mozilla := values.get(b"x-mozilla-status2", "")):
        is_deleted |= bool(int(mozilla, 16) & _MOZILLA_IMAP_DELETED)
    return Marks(is_read, is_expunged, labels, bool(_TAKEOUT_START.match(head)), is_deleted)


def _gmail_labels(value: str) -> list[str]:
    with suppress(HeaderParseError, LookupError, ValueError):
        value = str(make_header(decode_header(value)))
    # A label with a comma in it is quoted.
    return [label.strip() for label in re.findall(r'"[^"]*"|[^,]+', value)]
