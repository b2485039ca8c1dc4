"""Deleting mail for good, with or without what it taught."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet, Sum

from mailfilter.models import Action, Feedback, Lesson, Message, Step, Tombstone

from ..classifier.learning import BATCH, lock_and_learn
from ..classifier.trainer import Trainer
from ..core.locks import lock_mail
from .correcting import Selection, selected
from .storage import count_out


def delete_messages(owner: User, selection: Selection, *, forget: bool = False) -> int:
    """Their lessons stay, unless `forget` is set. A message that leaves a query meanwhile is spared."""
    ids = list(selected(owner.pk, selection).values_list("pk", flat=True))
    matching = selection if isinstance(selection, QuerySet) else Message.objects.all()
    return sum(
        _delete_batch(owner, matching.filter(pk__among=ids[start : start + BATCH]), forget)
        for start in range(0, len(ids), BATCH)
    )


@transaction.atomic
def _delete_batch(owner: User, batch: QuerySet[Message], forget: bool) -> int:
    # A label that is still pending needs the message's tokens.
    lock_and_learn(owner.pk)
    ids = list(batch.values_list("pk", flat=True))
    messages = Message.objects.filter(pk__among=ids)
    if forget:
        forget_lessons(owner, Lesson.objects.filter(message__among=ids))
        _forget_history(owner, list(messages.values_list("digest", flat=True)))
    change = lock_mail(owner.pk)
    Tombstone.objects.bulk_create(Tombstone(owner=owner, message_id=one, change=change) for one in ids)
    count_out(owner.pk, messages.aggregate(size=Sum("size", default=0))["size"])
    messages.delete()
    return len(ids)


@transaction.atomic
def forget_lessons(owner: User, lessons: QuerySet[Lesson]) -> None:
    for classifier in lock_and_learn(owner.pk).values():
        digests = list(lessons.filter(classifier=classifier).values_list("digest", flat=True))
        Trainer.forget_all(classifier, digests)
        _forget_history(owner, digests)


def _forget_history(owner: User, digests: Collection[str]) -> None:
    Feedback.objects.filter(classifier__owner=owner, digest__among=digests).delete()
    Step.objects.filter(action__owner=owner, digest__among=digests).delete()
    Action.objects.filter(owner=owner, steps=None).delete()
