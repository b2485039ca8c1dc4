"""The log that tells staff where a message went. It also tallies verdicts on mail that is not stored."""

import atexit
import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from queue import Empty, Full, Queue
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Q, QuerySet

from mailfilter.deciding import Decision
from mailfilter.deciding.points import REFUSED, has_proof, points_for
from mailfilter.mail import threads
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.models import Address, Door, LoggedVerdict, Message, Outcome, Rule
from mailfilter.senders import Facts, Finding
from mailfilter.senders.authentication import Report, reports_in

from ..classifier.classifying import classify_mail
from ..classifier.reading import parse_and_read
from ..classifier.senders import load_known, save_entrances
from .storage import tally_unstored

logger = logging.getLogger(__name__)

KEPT = timedelta(days=30)
LONGEST_FIELD = 320
MOST_WAITING = 10_000
WRITE_EVERY_SECONDS = 0.25
COUNTED = (Outcome.ANSWERED, Outcome.FORWARDED)
"""Stored mail is tallied as it is stored, and mail that was deferred when it comes again."""


class _Unwritten(NamedTuple):
    entry: LoggedVerdict
    is_counted: bool
    reports: Sequence[Report]


_waiting: Queue[_Unwritten] | None = None


@dataclass(frozen=True, slots=True)
class Envelope:
    """As far as the door knows it. Without a sender, the header's is logged."""

    recipient: str = ""
    sender: str | None = None
    is_logged: bool = True
    """False for a copy that is kept of a delivery which has an entry of its own."""
    is_for_owner: bool = True
    """False where the user only stands in for the recipient."""
    is_at_smtp_time: bool = False
    """The milter asks, which refuses mail that has too many points."""


def check(owner: User | None, raw: bytes, door: str, envelope: Envelope) -> Decision:
    """Judge a message for a client that delivers it itself. Raises `RefusedMail`."""
    parsed, mail = parse_and_read(raw)
    decision = classify_mail(owner, mail, door)
    is_refused = envelope.is_at_smtp_time and decision.points(is_for_owner=envelope.is_for_owner) >= REFUSED
    log_verdict(owner, door, envelope, Outcome.REFUSED if is_refused else Outcome.ANSWERED, parsed, decision)
    return decision


def log_over_quota(owner: User, door: str, envelope: Envelope, parsed: ParsedMessage) -> None:
    entry = _entry(owner.pk, door, envelope, Outcome.REFUSED, parsed)
    entry.is_over_quota = True
    _hand_in(_Unwritten(entry, False, ()))


def log_verdict(
    owner: User | None,
    door: str,
    envelope: Envelope,
    outcome: str,
    parsed: ParsedMessage | None = None,
    decision: Decision | None = None,
    *,
    has_copy: bool = False,
) -> None:
    """For mail that is not stored, with no decision if it was not judged. It never fails a delivery.

    Mail of which the door has kept a copy was tallied with that.
    """
    entry = _entry(owner.pk if owner else None, door, envelope, outcome, parsed)
    if decision:
        _describe(entry, decision.verdict, decision.log_odds, decision.findings, decision.rule)
        entry.points = decision.points(is_for_owner=envelope.is_for_owner)
    is_counted = bool(decision) and (outcome in COUNTED or door == Door.SPAMD) and not has_copy
    _hand_in(_Unwritten(entry, is_counted, reports_in(parsed.headers, "") if parsed and is_counted else ()))


def _hand_in(unwritten: _Unwritten) -> None:
    if _waiting is None:
        _write([unwritten])
        return
    try:
        _waiting.put_nowait(unwritten)
    except Full:
        logger.warning("The verdict log is behind, and has dropped an entry.")


def entry_for(
    message: Message,
    parsed: ParsedMessage,
    door: str,
    envelope: Envelope,
    is_new: bool,
    spam_threshold: float,
) -> LoggedVerdict:
    """For stored mail. The caller saves it, in the same transaction."""
    entry = _entry(message.owner_id, door, envelope, Outcome.STORED if is_new else Outcome.KNOWN, parsed)
    findings = [Finding.from_json(one) for one in message.checks or []]
    _describe(entry, message.verdict, message.log_odds, findings, message.rule)
    is_proven = has_proof(findings, message.rule is not None)
    entry.points = points_for(message.verdict, message.log_odds - spam_threshold, is_proven)
    entry.place = message.place
    return entry


def search_log(text: str) -> QuerySet[LoggedVerdict]:
    """By part of a sender, a recipient or a user's name or address, or a whole Message-ID. Newest first."""
    entries = LoggedVerdict.objects.select_related("owner").order_by("-created_at", "-pk")
    if not (wanted := _clean(text).strip("<> ")):
        return entries
    part = wanted.lower()
    holders = Address.objects.filter(address__contains=part).values("owner")
    named = User.objects.filter(
        Q(username__icontains=wanted) | Q(email__icontains=wanted) | Q(pk__in=holders)
    )
    is_sender = Q(sender__contains=part) | Q(from_address__contains=part)
    return entries.filter(is_sender | Q(recipient__contains=part) | Q(owner__in=named) | Q(message_id=wanted))


def write_in_background() -> None:
    """For servers, whose replies must not wait for SQLite's writer. A kill loses the last moment."""
    global _waiting
    _waiting = waiting = Queue[_Unwritten](MOST_WAITING)

    def write_all(*first: _Unwritten) -> None:
        batch = list(first)
        with suppress(Empty):
            while True:
                batch.append(waiting.get_nowait())
        _write(batch, is_own_thread=True)

    def keep_writing() -> None:
        while first := waiting.get():
            time.sleep(WRITE_EVERY_SECONDS)
            write_all(first)

    threading.Thread(target=keep_writing, name="verdict log", daemon=True).start()
    atexit.register(write_all)


def _write(batch: Sequence[_Unwritten], *, is_own_thread: bool = False) -> None:
    """Never raises: that would fail a delivery, or end the thread and with it the log."""
    if not batch:
        return
    try:
        if is_own_thread:
            connection.close_if_unusable_or_obsolete()
        with transaction.atomic():
            # A user who has been deleted since must not cost the others their entries.
            owners = User.objects.filter(pk__among={one.entry.owner_id for one in batch} - {None})
            owner_ids = {None, *owners.values_list("pk", flat=True)}
            kept = [one for one in batch if one.entry.owner_id in owner_ids]
            LoggedVerdict.objects.bulk_create(one.entry for one in kept)
            tally_unstored([one.entry for one in kept if one.is_counted])
            _note_servers([one for one in kept if one.is_counted])
    except Exception as error:
        logger.error("%s entries of the verdict log were not written (%s).", len(batch), type(error).__name__)


def _note_servers(batch: Sequence[_Unwritten]) -> None:
    for owner_id in filter(None, {one.entry.owner_id for one in batch}):
        known = load_known(owner_id, [Facts()])
        for one in batch:
            if one.entry.owner_id == owner_id:
                known.receivers.note(one.entry.door, one.reports)
        save_entrances(owner_id, known)


def _entry(
    owner_id: int | None, door: str, envelope: Envelope, outcome: str, parsed: ParsedMessage | None
) -> LoggedVerdict:
    sender = (
        envelope.sender if envelope.sender is not None else threads.bounce_address(parsed) if parsed else ""
    )
    return LoggedVerdict(
        owner_id=owner_id,
        door=door,
        outcome=outcome,
        recipient=_clean(envelope.recipient).lower(),
        sender=_clean(sender).strip("<>").lower(),
        from_address=_clean(parsed.from_address).lower() if parsed else "",
        message_id=threads.message_id(parsed) if parsed else "",
    )


def _describe(
    entry: LoggedVerdict, verdict: str, log_odds: float, findings: Sequence[Finding], rule: Rule | None
) -> None:
    entry.verdict, entry.log_odds, entry.checks = verdict, log_odds, [one.check.value for one in findings]
    if rule:
        entry.rule = {
            "effect": rule.effect,
            "scope": rule.scope,
            "value": rule.value,
            "is_site": not rule.owner_id,
        }


def _clean(text: str) -> str:
    return "".join(filter(str.isprintable, text[:LONGEST_FIELD]))
