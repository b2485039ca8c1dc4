"""From bytes, or from a stored message, to what the model and the pages need."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from mailfilter.bayes.document import Document, text_of
from mailfilter.bayes.spam import SHORTEST_PADDED
from mailfilter.deciding import Mail
from mailfilter.mail.faults import Faults, noting_faults
from mailfilter.mail.identity import digest_of
from mailfilter.mail.parse import parse_message
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.mail.search_terms import terms_of_message
from mailfilter.mail.stamping import with_return_path
from mailfilter.mail.tokens import TOKENISER_VERSION
from mailfilter.models import Lesson, Message, Original, Reading
from mailfilter.models.compression import Compressed, compress
from mailfilter.models.messages import checksum_of
from mailfilter.senders import Facts

from ..core.memory import wait_for_room
from .own_mail import is_own
from .word_order import pack_text, unpack_text


@dataclass(frozen=True, slots=True)
class Packed:
    """A message in the form in which it is stored."""

    original: Compressed
    reading: dict[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Incoming(Mail):
    """A message that has been read but not stored."""

    raw: bytes = field(repr=False)
    digest: str
    parsed: ParsedMessage = field(repr=False)
    search_terms: str = field(repr=False)
    packed_ahead: Packed | None = field(default=None, repr=False, compare=False)

    @property
    def packed(self) -> Packed:
        return self.packed_ahead or Packed(
            Compressed(compress(self.raw)), reading_fields(self.tokens) | {"facts": self.facts.pack()}
        )

    def pack_ahead(self) -> "Incoming":
        """Packing needs no database, so it is best done before the lock, or in another process."""
        return replace(self, packed_ahead=self.packed)


def parse(raw: bytes) -> ParsedMessage:
    """Raises `RefusedMail` for what is not a message or is past a limit."""
    return parse_message(raw, settings.MAIL_LIMITS, read_past_limits=True)


def read(raw: bytes) -> Incoming:
    """Raises `RefusedMail`."""
    return _incoming(raw, digest_of(raw), parse(raw))


def read_delivered(raw: bytes, sender: str) -> Incoming:
    """As `read`, with the Return-Path that delivery adds. That is no part of its identity."""
    parsed = parse_message(raw, settings.MAIL_LIMITS, read_past_limits=True, return_path=sender)
    return _incoming(with_return_path(raw, sender), digest_of(raw), parsed)


def _incoming(raw: bytes, digest: str, parsed: ParsedMessage) -> Incoming:
    with noting_faults() as faults:
        search_terms = terms_of_message(parsed)
    mail = mail_of(parsed.marked(faults))
    return Incoming(
        mail.tokens,
        mail.facts,
        mail.address,
        mail.list_id,
        subject=mail.subject,
        raw=raw,
        digest=digest,
        parsed=parsed.marked(Faults(mail.facts.has_fault)),
        search_terms=search_terms,
    )


def parse_and_read(raw: bytes) -> tuple[ParsedMessage, Mail]:
    """For mail that is only judged. Raises `RefusedMail`."""
    parsed = parse(raw)
    return parsed, mail_of(parsed)


def mail_of(parsed: ParsedMessage) -> Mail:
    if is_own(parsed):
        return Mail([], Facts(is_own_mail=True), parsed.from_address, parsed.list_id)
    return Mail.of(parsed)


def pack(tokens: Iterable[str]) -> str:
    return "\n".join(tokens)


def unpack(packed: str) -> list[str]:
    return packed.split("\n") if packed else []


def original_bytes(message: Message | int) -> bytes:
    if isinstance(message, Message):
        wait_for_room(message.size)
    return bytes(Original.objects.values_list("raw", flat=True).get(message=message))


def open_message(message: Message | int) -> ParsedMessage:
    return Original(raw=original_bytes(message)).parse()


def stored_mail(messages: Collection[Message]) -> dict[int, Mail]:
    """By id. A deleted message is left out."""
    tokens = stored_tokens([message.pk for message in messages])
    facts = stored_facts(tokens)
    return {
        one.pk: Mail(
            tokens[one.pk],
            facts[one.pk],
            one.from_address,
            one.list_id,
            one.is_usual_server,
            one.gmail_category,
            subject=one.subject,
        )
        for one in messages
        if one.pk in facts
    }


def stored_tokens(message_ids: Collection[int]) -> dict[int, list[str]]:
    """Each message's tokens as today's tokeniser gives them. A deleted message is left out."""
    tokens: dict[int, list[str]] = {}
    for message_id, version, packed, text in _readings(message_ids):
        if version == TOKENISER_VERSION and packed is not None:
            tokens[message_id] = _document(unpack(packed), text)
        elif mail := read_again(message_id):
            tokens[message_id] = mail.tokens
    return tokens


def _document(tokens: list[str], text: str | None) -> Document:
    return Document(tokens, unpack_text(text, tokens) if text else [])


def tokens_as_stored(message_ids: Collection[int]) -> dict[int, list[str]]:
    """By whichever tokeniser, with nothing parsed."""
    return {message_id: unpack(packed or "") for message_id, _, packed, _ in _readings(message_ids)}


def _readings(message_ids: Collection[int]) -> list[tuple[int, int, str | None, str | None]]:
    """Each one's id, version, tokens and text. Tokens that were left to a lesson now gone are None."""
    fields = ("pk", "tokeniser_version", "tokens", "text", "lesson_checksum")
    rows = list(Reading.objects.filter(pk__among=message_ids).values_list(*fields))
    left_out = [pk for pk, *_, checksum in rows if checksum is not None]
    lessons = Lesson.objects.filter(message__among=left_out).values_list("message", "tokens")
    taught = {(pk, checksum_of(packed)): packed for pk, packed in lessons} if left_out else {}
    return [
        (pk, version, packed if checksum is None else taught.get((pk, checksum)), text)
        for pk, version, packed, text, checksum in rows
    ]


def stored_documents(message_ids: Collection[int]) -> dict[int, list[str]]:
    """As `stored_tokens`, for only those that are long enough to hide a passage and need no parsing."""
    long = Reading.objects.filter(pk__among=message_ids, tokeniser_version=TOKENISER_VERSION).exclude(
        text=None
    )
    return stored_tokens(list(long.values_list("pk", flat=True)))


def new_reading(message_id: int, mail: Incoming, lesson: Lesson | None) -> Reading:
    """What the message's lesson holds is not stored twice. If the lesson goes, the message is read again."""
    reading = Reading(message_id=message_id, **mail.packed.reading)
    if lesson and lesson.tokens == reading.tokens:
        reading.tokens, reading.lesson_checksum = "", checksum_of(lesson.tokens)
    # Reading the facts alone again would not meet a fault of another stage.
    if lesson and lesson.facts == reading.facts and not mail.facts.has_fault:
        reading.facts = ""
    return reading


def leave_tokens_to(lessons: QuerySet[Lesson]) -> None:
    """As in `new_reading`, for messages that were read again."""
    taught = dict(lessons.values_list("message_id", "tokens"))
    for pk, packed in list(Reading.objects.filter(pk__among=taught).values_list("pk", "tokens")):
        if packed == taught[pk]:
            Reading.objects.filter(pk=pk).update(tokens="", lesson_checksum=checksum_of(packed))


def reading_fields(tokens: list[str]) -> dict[str, Any]:
    text = text_of(tokens)
    is_long = len(text) >= SHORTEST_PADDED
    return {
        "tokeniser_version": TOKENISER_VERSION,
        "tokens": pack(tokens),
        "lesson_checksum": None,
        "text": pack_text(text, tokens) if is_long else None,
    }


def read_again(message_id: int) -> Mail | None:
    """None if the message has just been deleted."""
    try:
        mail = mail_of(open_message(message_id))
    except Original.DoesNotExist:
        return None
    Reading.objects.filter(pk=message_id).update(**reading_fields(mail.tokens), facts=mail.facts.pack())
    return mail


def stored_facts(message_ids: Collection[int]) -> dict[int, Facts]:
    """What the checks need of each message. A deleted message is left out."""
    stored = dict(Reading.objects.filter(pk__among=message_ids).values_list("pk", "facts"))
    if left_out := [pk for pk, packed in stored.items() if not packed]:
        lessons = Lesson.objects.filter(message__among=left_out).exclude(facts="")
        stored.update(lessons.values_list("message", "facts"))
    unread = [pk for pk, packed in stored.items() if not packed]
    facts = {pk: Facts.unpack(packed) for pk, packed in stored.items() if packed}
    return facts | {pk: mail.facts for pk in unread if (mail := read_again(pk))}
