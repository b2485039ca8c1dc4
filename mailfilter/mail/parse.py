"""From the bytes that arrived to a parsed message."""

from .addresses import parse_addresses
from .content import Content
from .dates import parse_date
from .errors import NotMail, OverLimit
from .headers import decode_words, unfold
from .limits import DEFAULT_LIMITS, Limits
from .mime import Splitter
from .parsed import Correspondent, ParsedMessage
from .recognise import format_refusal
from .refusals import Refusal
from .saved_forms import as_sent

# "Note: buy milk" has the shape of a field, so a message must have one that only mail has.
_MAIL_FIELDS = frozenset(
    {
        *("from", "sender", "reply-to", "to", "cc", "bcc", "subject", "message-id"),
        *("received", "return-path", "delivered-to", "mime-version", "content-type"),
    }
)
_NOBODY = Correspondent("", "")


def parse_message(raw: bytes, limits: Limits = DEFAULT_LIMITS) -> ParsedMessage:
    """Read a message, however damaged. Raises only NotMail and OverLimit."""
    if len(raw) > limits.message_bytes:
        raise OverLimit.of(Refusal.MESSAGE_TOO_LARGE, limit_bytes=limits.message_bytes)
    if refusal := format_refusal(raw):
        raise NotMail.of(refusal)
    raw = as_sent(raw)
    splitter = Splitter(raw, limits)
    fields, body_start = splitter.read_header(0)
    begins_with_field = bool(fields) and raw[:200].lower().startswith(fields[0][0].encode())
    needed = 1 if begins_with_field else 2
    if len(_MAIL_FIELDS.intersection([name for name, _ in fields])) < needed:
        raise NotMail.of(_why_not_mail(raw))
    root = splitter.split(fields, body_start)
    charsets = tuple(dict.fromkeys(_printable(part.charset) for part in splitter.parts if part.charset))
    likely_charset = charsets[0] if charsets else ""
    content = Content(raw, likely_charset)
    text = content.read(root)
    attachments, inline_images = content.files()

    unfolded = [(name, unfold(value, likely_charset)) for name, value in fields]
    first = dict(reversed(unfolded))
    senders = parse_addresses(first.get("from", ""))
    sender = senders[0] if senders else _NOBODY
    return ParsedMessage(
        subject=decode_words(first.get("subject", "")),
        from_name=sender.name,
        from_address=sender.address,
        to=_recipients(unfolded, "to"),
        cc=_recipients(unfolded, "cc"),
        date=parse_date(first.get("date", "")),
        list_id=first.get("list-id", "").rpartition("<")[2].partition(">")[0].strip(),
        headers=tuple([(name, decode_words(value)) for name, value in unfolded]),
        text=text,
        seen_text=text,
        html="\n".join(content.html),
        part_types=tuple(part.content_type for part in splitter.parts),
        charsets=charsets,
        attachments=attachments,
        inline_images=inline_images,
        partly_read=splitter.damaged or content.damaged,
    )


def _why_not_mail(raw: bytes) -> Refusal:
    if not raw:
        return Refusal.EMPTY
    return Refusal.BINARY if b"\0" in raw[:1024] else Refusal.NO_HEADER


def _recipients(fields: list[tuple[str, str]], wanted: str) -> tuple[Correspondent, ...]:
    return tuple(person for name, value in fields if name == wanted for person in parse_addresses(value))


def _printable(label: str) -> str:
    return label[:40].encode("ascii", "ignore").decode()
