"""What a message's header says of the conversation that it is in (RFC 5322, section 3.6.4)."""

import hashlib
import re

from .addresses import parse_addresses
from .parsed import Correspondent, ParsedMessage

LONGEST_ID = 255
LONGEST_ADDRESS = 320
MOST_RECIPIENTS = 200

_LONGEST_FIELD = 20_000
_ID = re.compile(r"<([^<>]+)>")
_AUTOMATIC_FIELDS = frozenset({"x-autoreply", "x-autorespond", "x-vacation", "x-vacationmessage"})
_AUTOMATIC_PRECEDENCES = frozenset({"auto_reply", "bulk", "junk"})


def message_id(parsed: ParsedMessage) -> str:
    """Without its angle brackets, like every id here. Empty if it has none."""
    return _first_id(parsed, "message-id")


def conversation(parsed: ParsedMessage) -> str:
    """The id of the message that began it."""
    return _first_id(parsed, "references") or _first_id(parsed, "in-reply-to") or message_id(parsed)


def answered_id(parsed: ParsedMessage) -> str:
    """The id of the message that a person replied to with this one."""
    return "" if is_automatic(parsed) else _first_id(parsed, "in-reply-to")


def reply_address(parsed: ParsedMessage) -> str:
    return next(iter(reply_addresses(parsed)), "")[:LONGEST_ADDRESS]


def reply_addresses(parsed: ParsedMessage) -> list[str]:
    return [one.address for one in parse_addresses(_field(parsed, "reply-to")) if one.address]


def bounce_address(parsed: ParsedMessage) -> str:
    """The envelope's sender where a server has written it into the header, and else the From address."""
    return _field(parsed, "return-path") or _field(parsed, "x-envelope-from") or parsed.from_address


def recipients(parsed: ParsedMessage) -> list[Correspondent]:
    """Those in To, Cc and Bcc, which a sender's own copy keeps."""
    everyone = (*parsed.to, *parsed.cc, *parse_addresses(_field(parsed, "bcc")))
    return [
        Correspondent(one.name[:LONGEST_ADDRESS], one.address[:LONGEST_ADDRESS])
        for one in everyone[:MOST_RECIPIENTS]
        if one.address
    ]


def is_to_its_sender(parsed: ParsedMessage) -> bool:
    return parsed.from_address.casefold() in {one.address.casefold() for one in recipients(parsed)}


def is_automatic(parsed: ParsedMessage) -> bool:
    """By RFC 3834, or by the fields of older vacation programs. A read receipt is a report."""
    return (
        re.split(r"[\s;(]", _field(parsed, "auto-submitted").lower())[0] not in ("", "no")
        or _field(parsed, "precedence").lower() in _AUTOMATIC_PRECEDENCES
        or not _AUTOMATIC_FIELDS.isdisjoint(parsed.fields)
        or parsed.part_types[:1] == ("multipart/report",)
    )


def _field(parsed: ParsedMessage, name: str) -> str:
    return parsed.header(name)[:_LONGEST_FIELD].strip()


def _first_id(parsed: ParsedMessage, field: str) -> str:
    value = _field(parsed, field)
    bracketed = _ID.search(value)
    bare = (word for word in value.split() if "@" in word)
    found = "".join(bracketed[1].split()) if bracketed else next(bare, "")
    # Cut short, two long ids could become one.
    return found if len(found) <= LONGEST_ID else hashlib.sha256(found.encode()).hexdigest()
