"""What a saved file holds: a message that saving has changed, or something mistaken for mail."""

import codecs
import re

from .charsets import decode_text
from .refusals import Refusal

# What saving a message may put before its header: a byte order mark, blank lines, an mbox separator.
_LEAD_IN = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:>?From (?![ \t]*:)[^\r\n]*\s*)?")
_DOUBLED_CR = re.compile(rb"[^\r\n]{1,2000}\r\r\n")
_CR_LINE_END = re.compile(rb"[^\r\n]{1,2000}\r{1,2}(?![\r\n])")

_FORMATS = [
    (rb"!BDN", Refusal.OUTLOOK_DATA),
    (rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", Refusal.OUTLOOK_MSG),
    (rb"\xcf\xad\x12\xfe", Refusal.OUTLOOK_EXPRESS),
    (rb"\x78\x9f\x3e\x22", Refusal.WINMAIL),
    (rb"%PDF-", Refusal.PDF),
    (
        rb"PK\x03\x04.{26}(?:\[Content_Types\]\.xml|_rels/|docProps/|word/|xl/|ppt/|mimetype)",
        Refusal.OFFICE_DOCUMENT,
    ),
    (rb"\{\\rtf", Refusal.RTF),
    (rb"PK(?:\x03\x04|\x05\x06)", Refusal.ZIP),
    (
        rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ\x00|7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|\x28\xb5\x2f\xfd|.{256}\x00ustar",
        Refusal.ARCHIVE,
    ),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP|.{4}ftyp(?:heic|mif1|avif)",
        Refusal.IMAGE,
    ),
    (rb"SQLite format 3\x00", Refusal.DATABASE),
    (rb"(?i:BEGIN:VCALENDAR)", Refusal.CALENDAR),
    (rb"(?i:BEGIN:VCARD)", Refusal.CONTACT_CARD),
    (rb"\s*<(?i:!doctype|html|head|body|\?xml)", Refusal.MARKUP),
    (rb'\s*(?:\{\s*["}]|\[\s*[\[\]{"])', Refusal.JSON),
]
_SIGNATURE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:%b)" % b"|".join(b"(%b)" % start for start, _ in _FORMATS), re.S
)


def as_sent(raw: bytes) -> bytes:
    """Undo what an editor or a mailbox did to the message in saving it."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raw = decode_text(raw, "utf-16").encode()
    if lead_in := _LEAD_IN.match(raw):
        raw = raw[lead_in.end() :]
    if _DOUBLED_CR.match(raw):
        raw = raw.replace(b"\r\r\n", b"\r\n")
    elif _CR_LINE_END.match(raw):
        raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return raw


def format_refusal(head: bytes) -> Refusal | None:
    """Say what a file that is not mail is, from its first 512 bytes. None means that it may be mail."""
    found = _SIGNATURE.match(head[:512])
    return _FORMATS[found.lastindex - 1][1] if found and found.lastindex else None
