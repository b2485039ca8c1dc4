"""Delivery where we are the last stop."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User

from mailfilter.mail.errors import OverLimit, RefusedMail
from mailfilter.models import Door, Outcome
from mailfilter.triage.accounts.recipients import find_recipients
from mailfilter.triage.classifier.reading import Incoming, read_delivered
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.receiving import Arrival, receive_all
from mailfilter.triage.mailbox.verdict_log import Envelope, log_over_quota, log_verdict

_NO_SUCH_USER = "550 5.1.1 No such user here"


@dataclass
class Storing:
    sender: str
    options: Sequence[str]
    raw: bytes

    def check(self, recipient: str) -> str:
        return "250 2.1.5 OK" if find_recipients(recipient) else _NO_SUCH_USER

    def deliver(self, recipient: str) -> str:
        """If one user of a shared address has no room, it is sent again, and the others know it then."""
        envelope = Envelope(recipient, self.sender)
        replies = [self._store(owner, envelope) for owner in find_recipients(recipient)]
        return max(replies, default=_NO_SUCH_USER)

    def _store(self, owner: User, envelope: Envelope) -> str:
        try:
            [receipt] = receive_all(owner, [Arrival(self._mail, envelope=envelope)], Door.LMTP)
        except RefusedMail as refusal:
            log_verdict(owner, Door.LMTP, envelope, Outcome.REFUSED)
            return f"{'552 5.3.4' if isinstance(refusal, OverLimit) else '554 5.6.0'} {refusal}"
        except Refused:
            log_over_quota(owner, Door.LMTP, envelope, self._mail.parsed)
            return "452 4.2.2 The mailbox is full; try later"
        return f"250 2.0.0 Stored as {receipt.message.verdict}"

    @cached_property
    def _mail(self) -> Incoming:
        return read_delivered(self.raw, self.sender)
