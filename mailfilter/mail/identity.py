"""What makes two copies the same message."""

import hashlib
import re
from collections.abc import Iterator

from .saved_forms import as_sent
from .stamping import SEAL_FIELD

_HEADER_END = re.compile(rb"\n\r?\n")
# Mail programs rewrite these as a message is read or filed.
_MAILBOX_STATE = re.compile(
    rb"^(?:Status|X-Status|X-Keywords|X-UID|X-IMAPbase|X-Mozilla-\w++|X-Gmail-Labels):.*+\n(?>[ \t].*+\n)*+",
    re.IGNORECASE | re.MULTILINE,
)
_TAKEOUT_THREAD = re.compile(rb"^X-GM-THRID:.*+\n", re.IGNORECASE | re.MULTILINE)
_RETURN_PATH = re.compile(rb"Return-Path: <.*+\n")
# Only what delivery adds may stand above a seal: any other field could change what the reader sees.
_DOWN_TO_SEAL = re.compile(
    rb"(?:(?:Return-Path|Delivered-To|X-Original-To|Received|X-Sieve[\w-]*+|X-(?:Spam|Mailfilter)-[\w-]++)"
    rb":.*+\n(?>[ \t].*+\n)*+){0,50}?%b: ([0-9a-f]++)\r?\n" % SEAL_FIELD.encode(),
    re.IGNORECASE,
)


def digest_of(raw: bytes) -> str:
    """The SHA-256 of a message as sent, with LF line ends and without its mailbox state.

    Digests are stored, so a change here must add to `old_digests`.
    """
    plain = _without_thread(as_sent(raw)).replace(b"\r\n", b"\n")
    return _digest(plain.rstrip(b"\n") + b"\n")


def old_digests(raw: bytes) -> Iterator[str]:
    """Those under which 1.0.0 may have stored it: as it is, and with either line end."""
    yield _digest(raw)
    plain = _without_thread(as_sent(raw)).replace(b"\r\n", b"\n")
    yield _digest(plain)
    yield _digest(plain.replace(b"\n", b"\r\n"))


def sealed_digest(raw: bytes) -> tuple[str, str] | None:
    """Of mail that claims to have been passed on by us: its seal, and the digest of what lies under that."""
    found = _DOWN_TO_SEAL.match(raw)
    return (found[1].decode(), digest_of(raw[found.end() :])) if found else None


def digest_before_delivery(raw: bytes) -> str | None:
    """Of mail that opens with a Return-Path, as what LMTP stores does: its digest without that."""
    found = _RETURN_PATH.match(raw)
    return digest_of(raw[found.end() :]) if found else None


def _without_thread(raw: bytes) -> bytes:
    found = _TAKEOUT_THREAD.search(raw, 0, _body_start(raw))
    return raw[: found.start()] + raw[found.end() :] if found else raw


def _digest(raw: bytes) -> str:
    body_start = _body_start(raw)
    digest = hashlib.sha256(_MAILBOX_STATE.sub(b"", raw[:body_start]))
    digest.update(memoryview(raw)[body_start:])
    return digest.hexdigest()


def _body_start(raw: bytes) -> int:
    gap = _HEADER_END.search(raw)
    return gap.start() + 1 if gap else len(raw)
