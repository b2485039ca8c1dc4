"""From the bytes that arrived to a parsed message."""

from collections import deque
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from .addresses import parse_addresses
from .content import Content
from .dates import parse_date
from .errors import NotMail, OverLimit, RefusedMail
from .faults import noting_faults, tolerating_faults
from .file_texts import file_texts
from .flattening import flatten
from .headers import decode_words, unfold
from .limits import DEFAULT_LIMITS, MAX_TEXT_BYTES, MEGABYTE, Allowance, Limits
from .mime import Field, Part, Splitter
from .parsed import Correspondent, FileText, Markup, ParsedMessage
from .refusals import Refusal
from .saved_forms import as_sent, format_refusal

MAX_ATTACHED_MESSAGES = 20
MAX_ATTACHED_BYTES = 10 * MEGABYTE

# "Note: buy milk" has the shape of a field, so a message must have one that only mail has.
_MAIL_FIELDS = frozenset(
    {
        *("from", "sender", "reply-to", "to", "cc", "bcc", "subject", "message-id"),
        *("received", "return-path", "delivered-to", "mime-version", "content-type"),
    }
)
# Servers copy the sender's words into these, and decoding them could hide a result (RFC 2047, section 5).
_NEVER_ENCODED = frozenset(
    {"authentication-results", "arc-authentication-results", "arc-seal", "dkim-signature"}
)
_NOBODY = Correspondent("", "")


def parse_message(
    raw: bytes,
    limits: Limits = DEFAULT_LIMITS,
    *,
    read_past_limits: bool = False,
    return_path: str | None = None,
) -> ParsedMessage:
    """Read a message, however damaged. Raises only NotMail and OverLimit.

    With `read_past_limits`, too many parts or too deep a nesting sets `is_past_limits` and raises nothing.
    With `return_path`, it is read as if delivery had added that field, but refused or not as it came.
    Any other error sets `has_fault`.
    """
    allowance, message = Allowance(), None
    with noting_faults() as faults, tolerating_faults():
        message, content = _parse(raw, limits, read_past_limits, allowance, return_path)
        if content.messages or content.unread:
            message = _with_attached_text(message, content, limits, allowance)
        if message.text and not message.seen_text:
            message = replace(message, seen_text=" ")
    if message is None:
        message = ParsedMessage(text=(text := _as_it_is(raw)), seen_text=text)
    return message.marked(faults)


def _with_attached_text(
    message: ParsedMessage, content: Content, limits: Limits, allowance: Allowance
) -> ParsedMessage:
    texts, hidden, is_past_limits = [message.seen_text], message.hidden_characters, message.is_past_limits
    is_cut_off = message.is_cut_off
    waiting, bytes_left = deque(content.messages), MAX_ATTACHED_BYTES
    unread, enclosed = list(content.unread), list(message.enclosed_files)
    for _ in range(MAX_ATTACHED_MESSAGES):
        if not waiting:
            break
        raw = waiting.popleft()[:bytes_left]
        bytes_left -= len(raw)
        with suppress(RefusedMail):
            inner, content = _parse(raw, limits, True, allowance)
            texts += [inner.subject, inner.seen_text]
            hidden += inner.hidden_characters
            is_past_limits |= inner.is_past_limits
            is_cut_off |= inner.is_cut_off
            waiting += content.messages
            unread += content.unread
            enclosed += inner.attachments + inner.enclosed_files
    seen_text, places = "\n".join(filter(None, texts)), []
    for name, text in file_texts(unread, allowance):
        seen_text = f"{seen_text}\n{text}" if seen_text else text
        places.append(FileText(name, len(seen_text) - len(text), len(seen_text)))
    return replace(
        message,
        seen_text=seen_text,
        file_texts=tuple(places),
        enclosed_files=tuple(enclosed[: limits.parts]),
        hidden_characters=hidden,
        is_past_limits=is_past_limits,
        is_cut_off=is_cut_off or bool(waiting) or not bytes_left,
        partly_read=message.partly_read or is_past_limits,
    )


def _parse(
    raw: bytes, limits: Limits, read_past_limits: bool, allowance: Allowance, return_path: str | None = None
) -> tuple[ParsedMessage, Content]:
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
    if return_path is not None:
        fields.insert(0, ("return-path", f"<{return_path}>".encode(errors="surrogateescape")))
    root, is_past_limits = Part({}, "text/plain", {}, body_start, len(raw)), False
    with tolerating_faults():
        try:
            root = splitter.split(fields, body_start)
        except OverLimit:
            if not read_past_limits:
                raise
            root, is_past_limits = flatten(splitter, fields, body_start), True
    charsets = tuple(dict.fromkeys(_printable(part.charset) for part in splitter.parts if part.charset))
    likely_charset = charsets[0] if charsets else ""
    content = Content(raw, likely_charset, allowance, limits)
    text, seen_text, hidden_characters = _texts(raw, root, content)
    attachments, inline_images = content.files()

    unfolded, headers = _header(fields, likely_charset)
    first = dict(reversed(unfolded))
    senders = parse_addresses(first.get("from", ""))
    sender = senders[0] if senders else _NOBODY
    message = ParsedMessage(
        subject=next((value for name, value in headers if name == "subject"), ""),
        from_name=sender.name,
        from_address=sender.address,
        to=_recipients(unfolded, "to"),
        cc=_recipients(unfolded, "cc"),
        date=_date(first.get("date", "")),
        list_id=first.get("list-id", "").rpartition("<")[2].partition(">")[0].strip(),
        headers=tuple(headers),
        text=text,
        html="\n".join(content.html),
        markup=Markup.of_all(content.markup),
        part_types=tuple(part.content_type for part in splitter.parts),
        charsets=charsets,
        attachments=attachments[: limits.parts],
        inline_images=inline_images,
        enclosed_files=tuple(content.enclosed_files[: limits.parts]),
        partly_read=splitter.damaged or content.damaged or content.is_encrypted or is_past_limits,
        seen_text=seen_text,
        hidden_characters=hidden_characters,
        is_past_limits=is_past_limits,
        is_cut_off=content.is_cut_off,
        is_encrypted=content.is_encrypted,
    )
    return message, content


def _texts(raw: bytes, root: Part, content: Content) -> tuple[str, str, int]:
    """The text to display, the text to score, and how many letters are hidden."""
    with tolerating_faults():
        return content.read(root), *content.seen()
    text = _as_it_is(raw[root.start :])
    return text, text, 0


def _header(fields: list[Field], likely_charset: str) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The fields unfolded, and then with their encoded words decoded too."""
    with tolerating_faults():
        unfolded = [(name, unfold(value, likely_charset)) for name, value in fields]
        return unfolded, [
            (name, decode_words(value) if "=?" in value and name not in _NEVER_ENCODED else value)
            for name, value in unfolded
        ]
    unfolded = [(name, " ".join(_as_it_is(value).split())) for name, value in fields]
    return unfolded, unfolded


def _date(value: str) -> datetime | None:
    with tolerating_faults():
        return parse_date(value)
    return None


def _as_it_is(data: bytes) -> str:
    return data[:MAX_TEXT_BYTES].decode(errors="replace").replace("\0", "")


def _why_not_mail(raw: bytes) -> Refusal:
    if not raw:
        return Refusal.EMPTY
    return Refusal.BINARY if b"\0" in raw[:1024] else Refusal.NO_HEADER


def _recipients(fields: list[tuple[str, str]], wanted: str) -> tuple[Correspondent, ...]:
    return tuple(person for name, value in fields if name == wanted for person in parse_addresses(value))


def _printable(label: str) -> str:
    return label[:40].encode("ascii", "ignore").decode()
