"""A reply as a `mailto:` address (RFC 6068), which the user's mail program opens."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate, takewhile
from urllib.parse import quote, urlencode

from . import threads
from .parsed import ParsedMessage

MOST_ADDRESSES = 10
LONGEST_SUBJECT = 200
MOST_COPIES = 50
QUOTED_LINES = 8
LONGEST_URL = 2000
"""Windows passes on no longer link, so the quotation is cut to fit."""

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
    url_to_all: str = ""
    """Empty if nobody else got the message."""


def reply_to(
    parsed: ParsedMessage, *, is_sent: bool = False, own: Collection[str] = (), attribution: str = ""
) -> Reply | None:
    """None if there is nobody to write to. A reply to one's own mail goes to those whom that went to.

    `own` are the user's addresses. With an `attribution`, the start of the text is quoted under it.
    """
    if is_sent:
        addresses = _usable([one.address for one in parsed.to])[:MOST_ADDRESSES]
    else:
        addresses = (_usable(threads.reply_addresses(parsed)) or _usable([parsed.from_address]))[
            :MOST_ADDRESSES
        ]
    if not addresses:
        return None
    fields = {"subject": _subject(parsed.subject)} | _thread_fields(parsed)
    quotation = _quotation(parsed.text, attribution) if attribution else ""
    others = {address.casefold() for address in addresses} - {parsed.from_address.casefold()}
    copies = _copies(parsed, addresses, own, is_sent)
    return Reply(
        addresses,
        _url(addresses, fields, quotation),
        goes_elsewhere=bool(others) and not is_sent,
        url_to_all=_url(addresses, {"cc": ",".join(copies)} | fields, quotation) if copies else "",
    )


def _copies(parsed: ParsedMessage, addresses: list[str], own: Collection[str], is_sent: bool) -> list[str]:
    """Everyone else who got it."""
    everyone = _usable([one.address for one in (*parsed.to, *parsed.cc)])
    if len(everyone) == 1 and not (is_sent or parsed.list_id):
        return []  # That is the user, under whatever address.
    delivered_to = [parsed.header(name).strip("<> ") for name in ("delivered-to", "x-original-to")]
    mine = {_mailbox(one) for one in (*own, *([parsed.from_address] if is_sent else []))}
    # A list's server may have written the list's address there.
    mine |= set() if parsed.list_id else set(map(_mailbox, delivered_to))
    written_to = {one.casefold() for one in addresses}
    copies = (one for one in everyone if _mailbox(one) not in mine and one.casefold() not in written_to)
    return list(copies)[:MOST_COPIES]


def _mailbox(address: str) -> str:
    return re.sub(r"\+[^@]*@", "@", address.casefold())


def _quotation(text: str, attribution: str) -> str:
    lines = (_SPACES.sub(" ", line).strip() for line in text[:LONGEST_URL].splitlines())
    new = [line for line in takewhile("--".__ne__, lines) if line and not line.startswith(">")]
    quoted = [f"> {line}" for line in new[:QUOTED_LINES]]
    return "\r\n".join(["", "", _SPACES.sub(" ", attribution), *quoted]) if new else ""


def _url(addresses: list[str], fields: dict[str, str], quotation: str) -> str:
    recipients = ",".join(quote(address, safe="@") for address in addresses)
    # Section 5: a space is %20, since "+" stands for itself.
    url = f"mailto:{recipients}?{urlencode(fields, quote_via=quote)}"
    room = LONGEST_URL - len(f"{url}&body={quote('…')}")
    fitting = sum(size <= room for size in accumulate(len(quote(letter, safe="")) for letter in quotation))
    body = quotation[:fitting] + "…" * (fitting < len(quotation))
    return f"{url}&body={quote(body, safe='')}" if "\n> " in body else url


def _usable(addresses: list[str]) -> list[str]:
    return list(dict.fromkeys(one for one in addresses if one.isprintable() and _ADDRESS.fullmatch(one)))


def _subject(original: str) -> str:
    line = _SPACES.sub(" ", original).strip()[:LONGEST_SUBJECT]
    return line if _REPLY_PREFIX.match(line) else f"Re: {line}".strip()


def _thread_fields(parsed: ParsedMessage) -> dict[str, str]:
    parent = threads.message_id(parsed)
    if not _ID.fullmatch(parent):
        return {}
    ancestors = filter(_ID.fullmatch, dict.fromkeys([threads.conversation(parsed), parent]))
    return {"In-Reply-To": f"<{parent}>", "References": " ".join(f"<{one}>" for one in ancestors)}
