"""What editors and mailboxes do to a message in saving it."""

import codecs
import re

from .charsets import decode_text

# What saving a message may put before its header: a byte order mark, blank lines, an mbox separator.
_LEAD_IN = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:>?From (?![ \t]*:)[^\r\n]*\s*)?")
_DOUBLED_CR = re.compile(rb"[^\r\n]{1,2000}\r\r\n")
_CR_LINE_END = re.compile(rb"[^\r\n]{1,2000}\r{1,2}(?![\r\n])")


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
