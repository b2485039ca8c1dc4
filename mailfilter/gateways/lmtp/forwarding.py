"""Delivery by way of the next server. Only that server can refuse mail: no failure here holds it up."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from email.header import Header
from functools import cached_property

from django.conf import settings
from django.contrib.auth.models import User

from mailfilter.deciding import Decision
from mailfilter.mail.errors import RefusedMail
from mailfilter.mail.stamping import FOLDER_FIELD, SEAL_FIELD, VERDICT_FIELD, stamp_in_place
from mailfilter.models import Door, Folder, Outcome
from mailfilter.triage.accounts.recipients import find_recipients
from mailfilter.triage.classifier.classifying import classify_mail
from mailfilter.triage.classifier.reading import Incoming, read_delivered
from mailfilter.triage.mailbox.sources import seal_for
from mailfilter.triage.mailbox.storage import room_left
from mailfilter.triage.mailbox.verdict_log import Envelope, log_verdict

from ..spamd.reports import UNJUDGED, Report
from . import copies
from .next_server import offer

logger = logging.getLogger(__name__)

_OUTCOMES = {"2": Outcome.FORWARDED, "4": Outcome.DEFERRED, "5": Outcome.REFUSED}


@dataclass(frozen=True, slots=True)
class _Judged:
    fields: list[tuple[str, str]]
    owners: Sequence[User | None]
    """None stands for a recipient with no account."""
    decision: Decision | None = None


@dataclass
class Forwarding:
    sender: str
    options: Sequence[str]
    raw: bytes

    def check(self, recipient: str) -> str:
        return offer(settings.LMTP_FORWARD, self.sender, self.options, recipient)

    def deliver(self, recipient: str) -> str:
        judged = self._judge(recipient)
        stamped = stamp_in_place(self.raw, judged.fields)
        reply = offer(settings.LMTP_FORWARD, self.sender, self.options, recipient, *stamped)
        outcome = _OUTCOMES[reply[0]]
        is_kept = outcome == Outcome.FORWARDED and settings.LMTP_KEEP_COPY and judged.decision is not None
        envelope = Envelope(recipient, self.sender)
        parsed = self._mail.parsed if judged.decision and self._mail else None
        for owner in judged.owners:
            has_copy = is_kept and self._keep_copy(owner)
            log_verdict(owner, Door.LMTP, envelope, outcome, parsed, judged.decision, has_copy=has_copy)
        return reply

    def _unstamped(self) -> bytes:
        return b"".join(stamp_in_place(self.raw, []))

    @cached_property
    def _mail(self) -> Incoming | None:
        try:
            return read_delivered(self._unstamped(), self.sender)
        except RefusedMail:
            return None

    def _judge(self, recipient: str) -> _Judged:
        """The users of a shared address get one message, so the mildest verdict marks it."""
        owners: list[User | None] = [None]
        try:
            owners = [*find_recipients(recipient)] or owners
            if mail := self._mail:
                decisions = {one: classify_mail(one, mail, Door.LMTP, with_folders=True) for one in owners}
                mildest = min(decisions.values(), key=Decision.points)
                report = Report.of(mildest)
                fields = [*report.fields(), (VERDICT_FIELD, report.verdict)]
                if len(owners) == 1:
                    fields += _folder_fields(_folder_for(mildest))
                if seals := "".join(seal_for(one.pk, mail.digest) for one in owners if one):
                    fields.append((SEAL_FIELD, seals))
                return _Judged(fields, owners, mildest)
        except Exception:
            logger.exception("Mail is passed on unjudged.")
        return _Judged([*UNJUDGED.fields(), (VERDICT_FIELD, "unjudged")], owners)

    def _keep_copy(self, owner: User | None) -> bool:
        """Returns whether there is one. The next server has the message, so this must not raise."""
        if not (owner and self._mail):
            return False
        try:
            if (room := room_left(owner.pk)) is None or room >= len(self._mail.raw):
                copies.keep(owner.pk, self.sender, self._unstamped())
                return True
            logger.warning("No copy is kept for user %s, whose storage is full.", owner.pk)
        except Exception:
            logger.exception("Mail was passed on, but no copy is kept.")
        return False


def _folder_for(decision: Decision) -> Folder | None:
    """The next server files by this, so a rule comes first, and a reply to the user gets no suggestion."""
    if decision.filing_rule:
        return decision.filing_rule.folder
    return None if decision.assessment.is_reply else decision.suggested_folder


def _folder_fields(folder: Folder | None) -> list[tuple[str, str]]:
    if not folder:
        return []
    name = " ".join(folder.name.split())
    is_plain = name.isascii() and name.isprintable() and "=?" not in name
    return [(FOLDER_FIELD, name if is_plain else Header(name, "utf-8").encode())]
