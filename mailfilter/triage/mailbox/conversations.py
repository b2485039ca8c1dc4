"""The messages that belong with one: what it answers, and what answers it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from mailfilter.models import Message, Place

from .ordering import NEWEST_FIRST, Position

SHOWN_EACH_SIDE = 20
_MOST_STEPS = 50
_MOST_IDS = 200


@dataclass(frozen=True, slots=True)
class Conversation:
    messages: list[Message]
    """Oldest first: the message itself, and those nearest to it in time."""
    size: int


def conversation_of(message: Message) -> Conversation:
    """Spam and Trash are left out, unless it is there itself: anyone can claim to answer a message."""
    if not message.conversation:
        return Conversation([message], 1)
    ids = {message.conversation, message.message_id} - {""}
    hidden = {Place.SPAM, Place.TRASH} - {message.place}
    members = linked_messages(message.owner_id, ids, hidden).annotate(written=Coalesce("date", "received_at"))
    written = message.date or message.received_at
    is_earlier = Q(written__lt=written) | Q(written=written, pk__lt=message.pk)
    others = members.exclude(pk=message.pk).select_related("folder")
    size = others.count() + 1
    if size == 1:
        return Conversation([message], 1)
    earlier = list(others.filter(is_earlier).order_by("-written", "-pk")[:SHOWN_EACH_SIDE])
    later = others.exclude(is_earlier).order_by("written", "pk")[:SHOWN_EACH_SIDE]
    return Conversation([*reversed(earlier), message, *later], size)


@dataclass(frozen=True, slots=True)
class ConversationSummary:
    message: Message
    """The newest of those in the list."""
    message_count: int
    unread_count: int


def conversations_in(
    owner_id: int, where: Mapping[str, object], after: Position | None
) -> Iterator[ConversationSummary]:
    """Each that has a message with the column values `where`, once, by the newest such message."""
    hidden = {Place.SPAM, Place.TRASH} - {where.get("place")}
    listed = Message.objects.filter(owner_id=owner_id, **where).exclude(place__in=hidden)
    seen: set[int] = set()
    for message in NEWEST_FIRST.following(listed, after).iterator(100):
        if message.pk in seen:
            continue
        if not message.conversation:
            yield ConversationSummary(message, 1, int(not message.is_read))
            continue
        linked = linked_messages(owner_id, {message.conversation, message.message_id} - {""}, hidden)
        members = list(linked.values("pk", "received_at", "is_read", *where))
        seen.update(one["pk"] for one in members)
        was_on_earlier_page = any(
            (one["received_at"], one["pk"]) > NEWEST_FIRST.position(message) and where.items() <= one.items()
            for one in members
        )
        if not was_on_earlier_page:
            yield ConversationSummary(message, len(members), sum(not one["is_read"] for one in members))


def is_followed_after(time_field: str, **which: bool) -> Q:
    """Of a message: a person has written in its conversation since the time that this field holds."""
    later = Message.objects.filter(owner=OuterRef("owner"), received_at__gt=OuterRef(time_field), **which)
    later = later.exclude(place=Place.SPAM).exclude(is_automatic=True).exclude(conversation="")
    # As two subqueries, so that each is a seek in the index.
    in_thread, in_reply = (later.filter(conversation=OuterRef(one)) for one in ("conversation", "message_id"))
    return Q(Exists(in_thread)) | Q(Exists(in_reply))


def linked_messages(owner_id: int, ids: set[str], hidden: Collection[str] = ()) -> QuerySet[Message]:
    """A reply without References names only its parent, so the ids are followed in both directions."""
    own = Message.objects.filter(owner_id=owner_id)
    for _step in range(_MOST_STEPS):
        # As two subqueries, so that each is a seek in its own index.
        named = (
            own.filter(conversation__in=ids).values("pk").union(own.filter(message_id__in=ids).values("pk"))
        )
        members = Message.objects.filter(pk__in=named).exclude(place__in=hidden)
        links = members.values_list("conversation", "message_id")[:_MOST_IDS]
        found = {one for pair in links for one in pair if one}
        if found <= ids or len(ids) > _MOST_IDS:
            break
        ids = ids | found
    return members
