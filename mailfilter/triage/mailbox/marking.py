"""Actions that move no mail and teach nothing: marking messages, and ignoring a word."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from mailfilter.mail.tokens import plain_spelling
from mailfilter.models import Action, ActionKind, PendingBatch, Step
from mailfilter.models.actions import MARKS

from ..classifier.tracing import ignored_tokens, set_ignored
from ..core import bulk
from ..core.locks import lock_mail
from .correcting import Selection, ids_of, selected, set_mark


def mark(owner: User, selection: Selection, kind: str, door: str) -> Action | None:
    """`kind` is one of `MARKS`. Returns None where no message changed."""
    field, value = MARKS[kind]
    if not (ids := ids_of(selected(owner.pk, selection).exclude(**{field: value}))):
        return None
    action = Action.objects.create(owner=owner, kind=kind, door=door, message_count=len(ids))
    bulk.start(bulk.split("mark", owner.pk, ids, action))
    return action


@bulk.operation("mark")
def _mark(batch: PendingBatch) -> None:
    assert batch.action
    (field, value), change = MARKS[batch.action.kind], lock_mail(batch.owner_id)
    messages = selected(batch.owner_id, batch.items).exclude(**{field: value})
    Step.objects.bulk_create(
        Step(
            action=batch.action, message_id=pk, digest=digest, before={field: not value}, after={field: value}
        )
        for pk, digest in messages.values_list("pk", "digest")
    )
    set_mark(messages, field, value, change)


def take_back_marks(action: Action, steps: Sequence[Step], change: int) -> None:
    field, value = MARKS[action.kind]
    messages = selected(action.owner_id, [step.message_id for step in steps if step.message_id])
    messages.filter(**{field: value}).update(**{field: not value}, change=change)
    Step.objects.filter(pk__among=[step.pk for step in steps]).update(is_undone=True)


@transaction.atomic
def ignore_word(owner: User, token: str, is_ignored: bool, door: str) -> None:
    was_ignored = plain_spelling(token) in ignored_tokens(owner)
    set_ignored(owner, token, is_ignored)
    if was_ignored != is_ignored:
        detail = {"token": token, "is_ignored": is_ignored}
        Action.objects.create(owner=owner, kind=ActionKind.IGNORE, detail=detail, door=door)


def take_back_ignoring(action: Action) -> None:
    """Call it before locking the mail: it locks a classifier."""
    if action.kind == ActionKind.IGNORE and action.detail and not action.undone_at:
        set_ignored(action.owner, action.detail["token"], not action.detail["is_ignored"])
