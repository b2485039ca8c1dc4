"""Names the files that people mistake for mail, and says what to do instead."""

import re

from .refusals import Refusal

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


def format_refusal(head: bytes) -> Refusal | None:
    """Say what a file that is not mail is, from its first 512 bytes. None means that it may be mail."""
    found = _SIGNATURE.match(head[:512])
    return _FORMATS[found.lastindex - 1][1] if found and found.lastindex else None
