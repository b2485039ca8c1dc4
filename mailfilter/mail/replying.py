"""A reply as a `mailto:` address (RFC 6068), which the user's mail program opens."""

import re
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from . import threads
from .parsed import ParsedMessage

MOST_ADDRESSES = 10
LONGEST_SUBJECT = 200

# Some mail programs decode a link before they take it apart, so nothing that parts addresses may pass.
_LOCAL_PART = r'[^\s"(),:;<>@\[\\\]]{1,64}'
_ADDRESS = re.compile(rf'(?:{_LOCAL_PART}|"{_LOCAL_PART}")@[\w.-]{{1,253}}')
# An id without "@" may be the hash that stands for a long one.
_ID = re.compile(r"[!-~]+@[!-~]+")
_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_REPLY_PREFIX = re.compile(r"re ?[:：]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Reply:
    addresses: list[str]
    url: str
    goes_elsewhere: bool
    """Reply-To names someone other than the sender."""


def reply_to(parsed: ParsedMessage, *, is_sent: bool = False) -> Reply | None:
    """None if there is nobody to write to. A reply to one's own mail goes to those whom that went to."""
    if is_sent:
        addresses = _usable([one.address for one in parsed.to])
    else:
        addresses = _usable(threads.reply_addresses(parsed)) or _usable([parsed.from_address])
    if not addresses:
        return None
    fields = {"subject": _subject(parsed.subject)} | _thread_fields(parsed)
    recipients = ",".join(quote(address, safe="@") for address in addresses)
    others = {address.casefold() for address in addresses} - {parsed.from_address.casefold()}
    # Section 5: a space is %20, since "+" stands for itself.
    url = f"mailto:{recipients}?{urlencode(fields, quote_via=quote)}"
    return Reply(addresses, url, goes_elsewhere=bool(others) and not is_sent)


def _usable(addresses: list[str]) -> list[str]:
    usable = (one for one in addresses if one.isprintable() and _ADDRESS.fullmatch(one))
    return list(dict.fromkeys(usable))[:MOST_ADDRESSES]


def _subject(original: str) -> str:
    line = _SPACES.sub(" ", original).strip()[:LONGEST_SUBJECT]
    return line if _REPLY_PREFIX.match(line) else f"Re: {line}".strip()


def _thread_fields(parsed: ParsedMessage) -> dict[str, str]:
    parent = threads.message_id(parsed)
    if not _ID.fullmatch(parent):
        return {}
    ancestors = filter(_ID.fullmatch, dict.fromkeys([threads.conversation(parsed), parent]))
    return {"In-Reply-To": f"<{parent}>", "References": " ".join(f"<{one}>" for one in ancestors)}
