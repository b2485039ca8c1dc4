"""The feed of changes, by which a client keeps a copy of the lists without reading them again."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from mailfilter.models import Message, Profile, Tombstone

Position = tuple[int, int]
"""A change number and a message id. (0, 0) is before everything."""


@dataclass(frozen=True, slots=True)
class Changes:
    changed: list[Message]
    deleted: list[int]
    position: Position
    has_more: bool


def changes_since(owner: User, position: Position, limit: int) -> Changes:
    """Each message once, as it now is. A score that moves without changing the verdict is no change."""
    change, message_id = position
    # Numbers are given under a lock, so all up to this one have been committed, and both tables agree.
    span = (change, Profile.objects.values_list("last_change", flat=True).get(pk=owner.pk))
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
    taken = sorted(found)[:limit]
    return Changes(
        changed=[message for key in taken if (message := found[key])],
        deleted=[key[1] for key in taken if found[key] is None],
        position=taken[-1] if taken else position,
        has_more=len(found) > limit,
    )
