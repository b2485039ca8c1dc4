"""What was found in a new user's mail, and the senders whose labels would teach the filter most."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Count, QuerySet

from mailfilter.deciding.questions import SURE, senders_to_ask
from mailfilter.models import Action, ActionKind, Door, Message, Place, Verdict
from mailfilter.senders import Check

from . import correcting

ANSWERS = 10
FEWEST_MESSAGES = 20
"""With less unlabelled mail than this, the inbox does not invite to the questions."""
NEWEST = 2000
"""Doubtful messages from which the senders are chosen."""
SHOWN = 3
_OF_AN_IMPOSTOR = (Check.UNSIGNED, Check.BORROWED_ADDRESS, Check.DISGUISED_PROGRAM)


@dataclass(frozen=True, slots=True)
class Question:
    newest: list[Message]
    """A few of the sender's messages."""
    count: int


@dataclass(frozen=True, slots=True)
class Findings:
    by_place: dict[str, int]
    elsewhere: int
    """Archived, filed or in Trash."""
    suspects: int
    """Spam by its verdict that waits in Unsure, as after a first sync."""
    questions: list[Question]
    """None are left once the filter is ready."""
    has_more: bool
    """More senders are in doubt than were asked about."""


def are_due(owner: User) -> bool:
    return (
        _answered(owner) < ANSWERS
        and _askable(owner).filter(place=Place.UNSURE).exists()
        and (_askable(owner)[FEWEST_MESSAGES - 1 :].exists())
    )


def findings_of(owner: User, *, asks_more: bool = False) -> Findings:
    doubtful = _askable(owner).filter(log_odds__range=(-SURE, SURE)).order_by("-received_at")[:NEWEST]
    senders = senders_to_ask(doubtful.values_list("sender_key", "log_odds"))
    asked = senders[: ANSWERS if asks_more else ANSWERS - _answered(owner)]
    groups = [_askable(owner).filter(sender_key=sender).order_by("-received_at", "-pk") for sender in asked]
    received = Message.objects.filter(owner=owner, is_sent=False)
    by_place = dict(received.values_list("place").annotate(Count("pk")).order_by())
    return Findings(
        by_place,
        sum(by_place.get(place, 0) for place in (Place.ARCHIVE, Place.FOLDER, Place.TRASH)),
        received.filter(place=Place.UNSURE, verdict=Verdict.SPAM).count(),
        [Question(newest, group.count()) for group in groups if (newest := list(group[:SHOWN]))],
        len(senders) > len(asked),
    )


def answer(owner: User, message: Message, label: str) -> Action | None:
    """Label all that was asked about with this message."""
    return correcting.label(owner, _askable(owner).filter(sender_key=message.sender_key), label, Door.WEB)


def _askable(owner: User) -> QuerySet[Message]:
    """Forgeries and sure spam are left out, so that an answer about a real sender never covers them."""
    unlabelled = Message.objects.filter(owner=owner, is_sent=False, label="", failed_dmarc=False, rule=None)
    for check in _OF_AN_IMPOSTOR:
        unlabelled = unlabelled.exclude(checks__icontains=f'["{check}",')
    return unlabelled.filter(log_odds__lt=SURE).exclude(sender_key="").exclude(place=Place.TRASH)


def _answered(owner: User) -> int:
    """Labels given anywhere else count too."""
    return Action.objects.filter(owner=owner, kind=ActionKind.LABEL, undone_at=None)[:ANSWERS].count()
