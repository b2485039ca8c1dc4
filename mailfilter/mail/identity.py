"""What makes two copies the same message."""

import hashlib
import re

_HEADER_END = re.compile(rb"\n\r?\n")
# Mail programs rewrite these as a message is read or filed.
_MAILBOX_STATE = re.compile(
    rb"^(?:Status|X-Status|X-Keywords|X-UID|X-IMAPbase|X-Mozilla-\w++|X-Gmail-Labels):.*+\n(?:[ \t].*+\n)*+",
    re.IGNORECASE | re.MULTILINE,
)


def digest_of(raw: bytes) -> str:
    """The SHA-256 of a message without its mailbox state. Digests are stored, so this must never change."""
    gap = _HEADER_END.search(raw)
    body_start = gap.start() + 1 if gap else len(raw)
    digest = hashlib.sha256(_MAILBOX_STATE.sub(b"", raw[:body_start]))
    digest.update(memoryview(raw)[body_start:])
    return digest.hexdigest()
