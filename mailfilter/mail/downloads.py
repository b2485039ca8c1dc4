"""What a message offers to save."""

import re

from .parsed import Attachment

# Whatever type the sender declares, a browser must neither guess another nor run the file.
DOWNLOAD_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; sandbox",
}
_UNFIT_IN_NAME = re.compile(r'[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069\\/:*?"<>|\s]+')
_NAME_CHARACTERS = 60


def original_file(subject: str, raw: bytes) -> Attachment:
    """The message itself, named for its subject."""
    name = _UNFIT_IN_NAME.sub(" ", subject[:_NAME_CHARACTERS]).strip(" .")
    return Attachment(f"{name or 'message'}.eml", "message/rfc822", raw)
