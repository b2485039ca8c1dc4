"""Names the files that people mistake for mail, and says what to do instead."""

import re

_SAVE_AS_EML = "Save the message from your mail program as an .eml file, and use that."
_UNPACK = "Unpack it, and import the mail inside."

_FORMATS = [
    (
        rb"!BDN",
        "This is an Outlook data file (.pst or .ost), which mailfilter cannot read. "
        "Convert it to mbox, with readpst for example, and import that.",
    ),
    (
        rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        "This is an Outlook .msg file or an older Office document, which mailfilter cannot read. "
        "Save the message as an .eml file (Outlook on the web can download one), and use that.",
    ),
    (
        rb"\xcf\xad\x12\xfe",
        "This is an Outlook Express .dbx file, which mailfilter cannot read. "
        "Convert it to mbox or .eml files, and import those.",
    ),
    (rb"\x78\x9f\x3e\x22", f"This is an Outlook winmail.dat attachment, not a message. {_SAVE_AS_EML}"),
    (rb"%PDF-", f"This is a PDF, not a message. {_SAVE_AS_EML}"),
    (
        rb"PK\x03\x04.{26}(?:\[Content_Types\]\.xml|_rels/|docProps/|word/|xl/|ppt/|mimetype)",
        f"This is an Office document, not a message. {_SAVE_AS_EML}",
    ),
    (rb"\{\\rtf", f"This is an RTF document, not a message. {_SAVE_AS_EML}"),
    (rb"PK(?:\x03\x04|\x05\x06)", f"This is a zip archive, not a message. {_UNPACK}"),
    (
        rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ\x00|7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|\x28\xb5\x2f\xfd|.{256}\x00ustar",
        f"This is an archive, not a message. {_UNPACK}",
    ),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP|.{4}ftyp(?:heic|mif1|avif)",
        f"This is an image, not a message. {_SAVE_AS_EML}",
    ),
    (rb"SQLite format 3\x00", "This is a database, not mail. Export the mail as mbox, and import that."),
    (rb"(?i:BEGIN:VCALENDAR)", f"This is a calendar file, not a message. {_SAVE_AS_EML}"),
    (rb"(?i:BEGIN:VCARD)", f"This is a contact card, not a message. {_SAVE_AS_EML}"),
    (rb"\s*<(?i:!doctype|html|head|body|\?xml)", f"This is HTML or XML, not a message. {_SAVE_AS_EML}"),
    (rb'\s*(?:\{\s*["}]|\[\s*[\[\]{"])', f"This is JSON, not a message. {_SAVE_AS_EML}"),
]
_SIGNATURE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:%b)" % b"|".join(b"(%b)" % start for start, _ in _FORMATS), re.S
)


def foreign_format(head: bytes) -> str | None:
    """Say what a file that is not mail is, from its first 512 bytes. None means that it may be mail."""
    found = _SIGNATURE.match(head[:512])
    return _FORMATS[found.lastindex - 1][1] if found and found.lastindex else None
