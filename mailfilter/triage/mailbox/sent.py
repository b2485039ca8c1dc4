"""The user's own mail. Only the folder that brought a message can make it sent, never what it says of itself.

Whatever becomes sent passes `note_sent`, and whatever stops being so passes `note_unsent`. Their callers hold
the lock on the mail.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from mailfilter.deciding import Decision
from mailfilter.mail import threads
from mailfilter.mail.parsed import ParsedMessage
from mailfilter.models import Direction, Door, Message, Place, Source, Verdict
from mailfilter.models.oversight import SCORE_RANGE

from ..classifier.learning import request_rejudging
from ..classifier.senders import count_sent
from .answering import label_answered_by
from .threads import set_thread

UNJUDGED = Decision(Verdict.HAM, -SCORE_RANGE, Place.SENT)
"""Sent mail is not judged. This fills the columns that every message has."""


def note_sent(owner_id: int, messages: Sequence[Message]) -> None:
    """These have just been stored as sent, each with its `recipients`."""
    _count(owner_id, messages, is_sent=True)
    label_answered_by(owner_id, messages)


def note_unsent(owner_id: int, messages: Sequence[Message]) -> None:
    """These were sent mail, and are being deleted or prove to be received. They keep their `recipients`."""
    _count(owner_id, messages, is_sent=False)


def _count(owner_id: int, messages: Sequence[Message], *, is_sent: bool) -> None:
    if messages:
        count_sent(owner_id, [message.pk for message in messages], is_sent=is_sent)
        # Afterwards, as it locks a classifier, which must never follow the lock on the mail.
        transaction.on_commit(lambda: request_rejudging(owner_id), robust=True)


def directions_of(owner_id: int, digests: Collection[str]) -> dict[str, set[str]]:
    """For each digest, what its sources have said."""
    if not digests:
        return {}
    directions: dict[str, set[str]] = {digest: set() for digest in digests}
    sources = Source.objects.filter(owner_id=owner_id, digest__among=digests, is_deleted=False)
    for digest, door, direction in sources.values_list("digest", "door", "direction"):
        # 1.0.0 recorded none, and only its imports read Sent folders.
        directions[digest].add(
            direction or (Direction.UNKNOWN if door == Door.IMPORT else Direction.RECEIVED)
        )
    return directions


def is_only_sent(directions: Iterable[str], parsed: ParsedMessage) -> bool:
    """A copy in a folder such as All Mail shows that it was also received only if it is to oneself."""
    said = set(directions)
    if Direction.SENT not in said or Direction.RECEIVED in said:
        return False
    return Direction.UNKNOWN not in said or not threads.is_to_its_sender(parsed)


def can_become_sent(message: Message) -> bool:
    return not (message.is_sent or message.label or message.folder_label or message.category_label)


def make_sent(message: Message, parsed: ParsedMessage) -> None:
    """The caller saves it, and then calls `note_sent`."""
    set_thread(message, parsed)
    message.recipients = [asdict(one) for one in threads.recipients(parsed)]
    message.answered_id = threads.answered_id(parsed)
    message.is_sent = message.is_read = True
    _follow(message, UNJUDGED)
    message.is_placed = True


def make_received(message: Message, decision: Decision) -> None:
    """The caller saves it, and then calls `note_unsent`."""
    message.is_sent, message.answered_id = False, ""
    _follow(message, decision)


def _follow(message: Message, decision: Decision) -> None:
    message.verdict = message.arrival_verdict = decision.verdict
    message.log_odds = message.arrival_log_odds = decision.log_odds
    message.rule, message.arrival_rule = decision.rule, None
    message.checks = decision.checks
    message.category = decision.category
    message.is_first_time_sender &= decision.assessment.is_stranger
    message.suggested_folder_id = decision.suggested_folder_id
    if message.place not in (Place.ARCHIVE, Place.TRASH):
        message.place, message.folder_id, message.is_placed = decision.place, decision.folder_id, False
        message.moved_at = timezone.now()
