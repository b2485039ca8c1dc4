"""The text of an RTF document."""

from .charsets import decode_text
from .containers import unpack


def rtf_text(data: bytes) -> str:
    """What could be read within the limits: nothing, if the document is broken."""
    return decode_text(unpack("rtf", data)[0].partition(b"\n\n")[2], "utf-8")
