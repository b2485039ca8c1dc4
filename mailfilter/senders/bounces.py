"""What a bounce says that it returns."""

import re

from mailfilter.mail.parsed import ParsedMessage

_DAEMON = re.compile(r"(?:mail(?:er)?[-_.]?daemon|postmaster|microsoftexchange[0-9a-f]*)(?:@|$)", re.I)
_RETURNED_ID = re.compile(r"^[ \t]*message-id:\s{0,20}<([^<>\s]{3,250})>", re.I | re.M)
_SEARCHED = 100_000


def is_from_daemon(address: str) -> bool:
    return bool(_DAEMON.match(address))


def returned_id(message: ParsedMessage) -> str:
    """The Message-ID of the mail that it returns. Empty if it is no bounce, or names none."""
    if not (is_from_daemon(message.from_address) or "message/delivery-status" in message.part_types):
        return ""
    files = (one for one in message.attachments if one.content_type.startswith(("message/", "text/rfc822")))
    texts = [*(one.content[:_SEARCHED].decode("latin-1") for one in files), message.text[:_SEARCHED]]
    return next((found[1] for text in texts if (found := _RETURNED_ID.search(text))), "")
