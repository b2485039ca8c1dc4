"""From bytes, or from a stored message, to what the model and the pages need."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from django.conf import settings

from mailfilter import policy
from mailfilter.bayes.document import Document, text_of
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.identity import digest_of
from mailfilter.mail.limits import Limits
from mailfilter.mail.origin import Origin
from mailfilter.mail.parse import parse_message
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.search_terms import terms_of_message
from mailfilter.mail.stamping import header_of, with_return_path
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Message, Original, Reading
from mailfilter.senders import Facts

from .own_mail import facts_of, tokens_of


@dataclass(frozen=True, slots=True)
class Incoming:
    """A message that has been read but not stored."""

    raw: bytes = field(repr=False)
    digest: str
    parsed: ParsedMessage = field(repr=False)
    tokens: list[str] = field(repr=False)
    search_terms: str = field(repr=False)
    origin: Origin = field(repr=False)
    facts: Facts = field(default=Facts(), repr=False)


def read(raw: bytes) -> Incoming:
    """Raises `RefusedMail` for what is not a message or is past a limit."""
    return _read(raw, digest_of(raw), settings.MAIL_LIMITS)


def read_delivered(raw: bytes, sender: str) -> Incoming:
    """As `read`, with the Return-Path that delivery adds. That is no part of its identity."""
    limits = settings.MAIL_LIMITS
    # Refused as it came, since our own field would make a message of anything, and adds to its size.
    parse_message(raw if len(raw) > limits.message_bytes else header_of(raw), limits, read_past_limits=True)
    delivered = with_return_path(raw, sender)
    return _read(delivered, digest_of(raw), replace(limits, message_bytes=len(delivered)))


def _read(raw: bytes, digest: str, limits: Limits) -> Incoming:
    parsed = parse_message(raw, limits, read_past_limits=True)
    return Incoming(
        raw,
        digest,
        parsed,
        tokens_of(parsed),
        terms_of_message(parsed),
        Origin.of(parsed),
        facts_of(parsed),
    )


def pack(tokens: Iterable[str]) -> str:
    return "\n".join(tokens)


def unpack(packed: str) -> list[str]:
    return packed.split("\n") if packed else []


def original_bytes(message: Message | int) -> bytes:
    return bytes(Original.objects.values_list("raw", flat=True).get(message=message))


def open_message(message: Message | int) -> ParsedMessage:
    """Parse a stored message. It opens even if the size limit has been lowered since it came."""
    raw = original_bytes(message)
    try:
        return parse_message(raw, Limits(message_bytes=len(raw)), read_past_limits=True)
    except RefusedMail:
        return ParsedMessage(partly_read=True)


def stored_tokens(message_ids: Collection[int]) -> dict[int, list[str]]:
    """Each message's tokens as today's tokeniser gives them. A deleted message is left out."""
    readings = Reading.objects.filter(pk__among=message_ids).values_list(
        "pk", "tokeniser_version", "tokens", "text"
    )
    return {
        message_id: Document(unpack(packed), (text or "").split())
        if version == TOKENISER_VERSION
        else read_again(message_id)
        for message_id, version, packed, text in list(readings)
    }


def stored_documents(message_ids: Collection[int]) -> dict[int, list[str]]:
    """As `stored_tokens`, for only those that are long enough to hide a passage and need no parsing."""
    long = Reading.objects.filter(pk__among=message_ids, tokeniser_version=TOKENISER_VERSION).exclude(
        text=None
    )
    return stored_tokens(list(long.values_list("pk", flat=True)))


def reading_fields(tokens: list[str]) -> dict[str, Any]:
    text = text_of(tokens)
    is_long = len(text) >= policy.SPAM_SECTIONS.shortest_text
    return {
        "tokeniser_version": TOKENISER_VERSION,
        "tokens": pack(tokens),
        "text": " ".join(text) if is_long else None,
    }


def read_again(message_id: int) -> list[str]:
    tokens = tokens_of(open_message(message_id))
    Reading.objects.filter(pk=message_id).update(**reading_fields(tokens))
    return tokens


def stored_facts(message_ids: Collection[int]) -> dict[int, Facts]:
    """What the checks need of each message. A deleted message is left out."""
    stored = list(Reading.objects.filter(pk__among=message_ids).values_list("pk", "facts"))
    return {pk: Facts.unpack(packed) if packed else _read_facts(pk) for pk, packed in stored}


def _read_facts(message_id: int) -> Facts:
    facts = facts_of(open_message(message_id))
    Reading.objects.filter(pk=message_id).update(facts=facts.pack())
    return facts
