"""The feed of changes, by which a client keeps a copy of the lists without reading them again."""

import hashlib
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from mailfilter.models import Message, Profile, Tombstone

from ..core.errors import Refused

Position = tuple[int, int]
"""A change number and a message id. (0, 0) is before everything."""

_AFTER_EVERY_ID = 2**63 - 1


@dataclass(frozen=True, slots=True)
class Changes:
    changed: list[Message]
    deleted: list[int]
    position: Position
    has_more: bool
    pruned_change: int = 0
    """To give back with a position that is behind pruned deletions, of mail that the client never had."""


class CursorExpired(Refused):
    """Deletions since the position have been pruned, so the client must start again."""


def present_position(owner: User) -> Position:
    return last_change(owner), _AFTER_EVERY_ID


def last_change(owner: User) -> int:
    return Profile.objects.values_list("last_change", flat=True).get(pk=owner.pk)


def fingerprint(rows: QuerySet[Model], *columns: str) -> str:
    """Folders and rules are few, so a client is sent them whole whenever this changes."""
    return hashlib.sha256(repr(list(rows.order_by("pk").values_list("pk", *columns))).encode()).hexdigest()[
        :12
    ]


def changes_since(owner: User, position: Position, limit: int, pruned_change: int = 0) -> Changes:
    """Each message once, as it now is. A score that moves without changing the verdict is no change."""
    change, message_id = position
    # Numbers are given under a lock, so all up to this one have been committed, and both tables agree.
    span = (change, last_change(owner))
    messages = Message.objects.filter(owner=owner, change__range=span).exclude(
        change=change, pk__lte=message_id
    )
    gone = Tombstone.objects.filter(owner=owner, change__range=span).exclude(
        change=change, message_id__lte=message_id
    )
    found: dict[Position, Message | None] = {
        (message.change, message.pk): message for message in messages.order_by("change", "pk")[: limit + 1]
    }
    found |= dict.fromkeys(
        gone.order_by("change", "message_id").values_list("change", "message_id")[: limit + 1]
    )
    # Read last, so that it covers any pruning during the queries above.
    pruned = tuple(Profile.objects.values_list("last_pruned", flat=True).get(pk=owner.pk) or (0, 0))
    if (0, 0) < position < pruned and pruned_change != pruned[0]:
        raise CursorExpired(_("This cursor is too old. Drop your copy, and start again without one."))
    taken = sorted(found)[:limit]
    reached = taken[-1] if taken else position
    return Changes(
        changed=[message for key in taken if (message := found[key])],
        deleted=[key[1] for key in taken if found[key] is None],
        position=reached,
        has_more=len(found) > limit,
        pruned_change=pruned[0] if reached < pruned else 0,
    )
