"""Deleting mail for good, with or without what it taught."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet, Sum

from mailfilter.models import Action, Message, Tombstone

from ..classifier.learning import keep_tokens_for_pending, lock_and_learn
from ..classifier.resetting import forget_digests
from ..core.batches import by_size
from ..core.jobs import give_way
from ..core.locks import lock_mail
from ..core.turns import MESSAGES_A_TURN
from .correcting import Selection, selected
from .sent import note_unsent
from .sources import drop_sources
from .storage import count_out

BYTES_AT_ONCE = 32 * 2**20


def delete_messages(owner: User, selection: Selection, *, forget: bool = False) -> int:
    """Their lessons stay, unless `forget` is set. A message that leaves a query meanwhile is spared."""
    sizes = list(selected(owner.pk, selection).values_list("pk", "size"))
    matching = selection if isinstance(selection, QuerySet) else Message.objects.all()
    deleted = 0
    for ids in by_size(sizes, MESSAGES_A_TURN, BYTES_AT_ONCE):
        deleted += _delete_batch(owner, matching.filter(pk__among=ids), forget)
        give_way()
    return deleted


@transaction.atomic
def _delete_batch(owner: User, batch: QuerySet[Message], forget: bool) -> int:
    lock_and_learn(owner.pk)
    digests = dict(batch.values_list("pk", "digest"))
    messages = Message.objects.filter(pk__among=digests)
    if forget:
        forget_messages(owner, list(digests.values()))
    keep_tokens_for_pending(digests)
    change = lock_mail(owner.pk)
    Tombstone.objects.bulk_create(Tombstone(owner=owner, message_id=one, change=change) for one in digests)
    count_out(owner.pk, messages.aggregate(size=Sum("size", default=0))["size"])
    note_unsent(owner.pk, list(messages.filter(is_sent=True)))
    messages.delete()
    drop_sources(owner.pk, list(digests.values()))
    return len(digests)


@transaction.atomic
def forget_messages(owner: User, digests: Collection[str]) -> None:
    """Unlearn them, and drop all record of what was said of them."""
    forget_digests(owner.pk, digests)
    Action.objects.filter(owner=owner, steps=None).delete()
