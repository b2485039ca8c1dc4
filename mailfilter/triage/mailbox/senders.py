"""Who sends the most, and filing, archiving or blocking all of one sender's mail.

A sender is an address, or a list to which several addresses write. Sent mail and Spam are not counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.utils.translation import gettext as _

from mailfilter.models import (
    Action,
    ActionKind,
    Category,
    Folder,
    Message,
    Place,
    Rule,
    RuleEffect,
    RuleScope,
    Unsubscription,
)
from mailfilter.models.messages import SENDER_KEY_LENGTH, list_key, sender_key
from mailfilter.senders.domains import spelled

from ..classifier.reading import open_message
from ..core.errors import Refused
from . import correcting
from .rules import add_rule_for_undo, changes_rule
from .unsubscribing import Offer, Offers

ORDERS = ("messages", "unread")
OPERATIONS = ("file", "archive", "block")
SCOPES = (RuleScope.ADDRESS.value, RuleScope.LIST.value)
MOST_RANKED = 10_000

_COLUMNS = dict(zip(SCOPES, ("sender_key", "list_key"), strict=True))
_LATEST_FIRST = F("last_at").desc()
_SUMS = {
    "messages": Count("*"),
    "unread": Count("is_read", filter=Q(is_read=False)),
    "in_inbox": Count("place", filter=Q(place=Place.INBOX)),
    "last_at": Max("received_at"),
}


@dataclass(frozen=True, slots=True)
class Sender:
    scope: str
    value: str
    messages: int
    unread: int
    in_inbox: int
    latest: Message
    rules: Sequence[Rule]
    offer: Offer | None
    """That of its latest message, unless it is blocked."""
    unsubscribed_at: datetime | None

    @property
    def name(self) -> str:
        return self.latest.from_name if self.scope == RuleScope.ADDRESS else ""

    @property
    def read(self) -> int:
        return self.messages - self.unread

    @property
    def is_blocked(self) -> bool:
        return any(rule.effect == RuleEffect.BLOCK for rule in self.rules)

    @property
    def has_written_since_unsubscribing(self) -> bool:
        return self.unsubscribed_at is not None and self.latest.received_at > self.unsubscribed_at


def top_senders(owner: User, order: str, start: int, limit: int) -> tuple[list[Sender], bool]:
    """Some of the ranking by one of `ORDERS`, and whether more follows."""
    lists, end = _shared_lists(owner), min(start + limit, MOST_RANKED)
    ranked = [
        sums | {"scope": scope}
        for scope, column in _COLUMNS.items()
        for sums in _mail(owner, scope, lists)
        .values(value=F(column))
        .annotate(**_SUMS)
        .order_by(f"-{order}", _LATEST_FIRST, "value")[: end + 1]
    ]
    ranked.sort(key=lambda sums: (sums[order], sums["last_at"]), reverse=True)
    return _described(owner, ranked[start:end], lists), end < min(len(ranked), MOST_RANKED)


def act_on_sender(
    owner: User, scope: str, value: str, operation: str, door: str, folder: Folder | None = None
) -> Action | None:
    """Move what the sender has in the Inbox and, except to archive, make a rule. It teaches nothing.

    One Undo takes back both. Returns None where nothing changed.
    """
    if scope not in SCOPES or operation not in OPERATIONS or "\0" in value:
        raise Refused(_("You can file, archive or block the mail of an address or a list."))
    if folder and operation != "file":
        raise Refused(_("Only a rule that files takes a folder."))
    # Not Spam: mail there that is marked as not spam would contradict itself.
    place = {"file": Place.FOLDER, "archive": Place.ARCHIVE, "block": Place.TRASH}[operation]
    action = Action(owner=owner, kind=ActionKind.MOVE, place=place, folder=folder, door=door)
    present = mail_from(owner, scope, value).filter(place=Place.INBOX)

    with transaction.atomic():
        if operation == "archive":
            action.sender = {"scope": scope, "value": value[:SENDER_KEY_LENGTH]}
        else:
            action.sender = add_rule_for_undo(owner, operation, scope, value, folder)
        if changes_rule(action):
            action.save()
    return correcting.start(action, present)


def mail_from(owner: User, scope: str, value: str) -> QuerySet[Message]:
    """Exactly what the ranking counts for this sender."""
    key = {_COLUMNS[scope]: sender_key(value) if scope == RuleScope.ADDRESS else list_key(value)}
    return _mail(owner, scope, _shared_lists(owner)).filter(**key)


@transaction.atomic
def always_categorise(owner: User, message: Message, category: str, door: str) -> Action | None:
    """Make a rule for the message's sender, which for a post is its list. None if there is one already."""
    if category not in Category.values:
        raise Refused(_("There is no such category."))
    is_post = message.list_id and "list-post" in open_message(message).fields
    scope, value = (RuleScope.LIST, message.list_id) if is_post else (RuleScope.ADDRESS, message.from_address)
    action = Action(owner=owner, kind=ActionKind.CATEGORISE, category=category, door=door)
    action.sender = add_rule_for_undo(owner, category, scope.value, value, None)
    if not changes_rule(action):
        return None
    action.save()
    return action


def _counted(owner: User) -> QuerySet[Message]:
    return Message.objects.filter(owner=owner, is_sent=False).exclude(place=Place.SPAM)


def _shared_lists(owner: User) -> set[str]:
    """A newsletter has a List-Id too, but is better known by its one address."""
    lists = _counted(owner).exclude(list_key="").values("list_key")
    shared = lists.annotate(first=Min("sender_key"), last=Max("sender_key")).exclude(first=F("last"))
    return set(shared.values_list("list_key", flat=True))


def _mail(owner: User, scope: str, lists: set[str]) -> QuerySet[Message]:
    if scope == RuleScope.LIST:
        return _counted(owner).filter(list_key__among=lists)
    return _counted(owner).exclude(list_key__among=lists).exclude(sender_key="")


def _described(owner: User, ranked: list[dict[str, Any]], lists: set[str]) -> list[Sender]:
    def sender_of(row: Message | Unsubscription) -> tuple[str, str]:
        is_list = row.list_key in lists
        return (RuleScope.LIST, row.list_key) if is_list else (RuleScope.ADDRESS, row.sender_key)

    last_at = {(sums["scope"], sums["value"]): sums.pop("last_at") for sums in ranked}
    at_those_times = _counted(owner).filter(received_at__in=set(last_at.values()))
    latest = {sender_of(one): one for one in at_those_times if last_at.get(sender_of(one)) == one.received_at}
    left = Unsubscription.objects.filter(owner=owner).order_by("accepted_at")
    left_at = {sender_of(one): one.accepted_at for one in left}
    values = {value: spelled(value) for _scope, value in last_at}
    rules = list(owner.rules.filter(value__among=set(values.values())).select_related("folder"))
    offers = Offers(owner.pk)
    senders = (
        Sender(
            **sums,
            latest=latest[key],
            rules=[rule for rule in rules if (rule.scope, rule.value) == (key[0], values[key[1]])],
            offer=offers.of(latest[key]),
            unsubscribed_at=left_at.get(key),
        )
        for key, sums in zip(last_at, ranked, strict=True)
        if key in latest  # unless it was deleted meanwhile
    )
    return [replace(one, offer=None) if one.is_blocked else one for one in senders]
