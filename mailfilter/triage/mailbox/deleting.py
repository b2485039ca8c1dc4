"""Deleting mail for good, with or without what it taught."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from mailfilter.models import Action, ActionKind, Label, Message, PendingBatch, Tombstone

from ..classifier.learning import keep_tokens_for_pending, lock_and_learn
from ..classifier.resetting import forget_digests
from ..core import bulk
from ..core.batches import by_size
from ..core.locks import lock_mail
from .correcting import Selection, selected
from .sent import note_unsent
from .sources import drop_sources
from .storage import count_out

BYTES_AT_ONCE = 32 * 2**20


def delete_messages(owner: User, selection: Selection, *, forget: bool | None = None) -> int:
    """Good mail takes its lessons with it and spam leaves its own, unless `forget` decides for both.

    Of a query's messages, any that moves meanwhile stays.
    """
    as_of = timezone.now().isoformat() if isinstance(selection, QuerySet) else None
    sizes = dict(selected(owner.pk, selection).values_list("pk", "size"))
    batches = [
        batch
        for ids in by_size(sizes.items(), bulk.BATCH_SIZE, BYTES_AT_ONCE)
        for batch in bulk.split("delete", owner.pk, ids, forget=forget, as_of=as_of)
    ]
    is_done = bulk.start(batches)
    return len(sizes) - (selected(owner.pk, sizes).count() if is_done else 0)


def delete_on_record(owner: User, selection: Selection, door: str) -> Action | None:
    """`delete_messages`, with an entry in History at which Undo says that the mail is gone."""
    if count := delete_messages(owner, selection):
        return Action.objects.create(owner=owner, kind=ActionKind.DELETE, message_count=count, door=door)
    return None


@bulk.operation("delete")
def _delete(batch: PendingBatch) -> None:
    owner, forget = batch.owner, batch.arguments["forget"]
    lock_and_learn(owner.pk)
    going = selected(owner.pk, batch.items)
    if as_of := batch.arguments["as_of"]:
        going = going.filter(moved_at__lte=as_of)
    digests = dict(going.values_list("pk", "digest"))
    messages = Message.objects.filter(pk__among=digests)
    if forget is not False:
        forgotten = messages if forget else messages.exclude(label=Label.SPAM)
        forget_messages(owner, list(forgotten.values_list("digest", flat=True)))
    keep_tokens_for_pending(digests)
    change = lock_mail(owner.pk)
    Tombstone.objects.bulk_create(Tombstone(owner=owner, message_id=one, change=change) for one in digests)
    count_out(owner.pk, messages.aggregate(size=Sum("size", default=0))["size"])
    note_unsent(owner.pk, list(messages.filter(is_sent=True)))
    messages.delete()
    drop_sources(owner.pk, list(digests.values()))


@transaction.atomic
def forget_messages(owner: User, digests: Collection[str]) -> None:
    """Unlearn them, and drop all record of what was said of them."""
    forget_digests(owner.pk, digests)
    emptied = Action.objects.filter(owner=owner, steps=None, pending_batches=None, sender__isnull=True)
    emptied.exclude(kind__in=[ActionKind.IGNORE, ActionKind.DELETE]).delete()
