"""Undo: putting back what an action changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from mailfilter.models import (
    Action,
    ActionKind,
    ClassifierKind,
    Feedback,
    Folder,
    Lesson,
    Message,
    Step,
)

from ..core.batches import in_batches
from ..core.locks import lock_mail
from .correcting import apply_changes, record_feedback, unfile, unlabel
from .standing import LABEL_FIELDS, Standing, place_for


@transaction.atomic
def undo(action: Action, door: str) -> None:
    """Put back what the action changed, except what has been changed again since."""
    change = lock_mail(action.owner_id)
    action.undone_at = timezone.now()
    if not Action.objects.filter(pk=action.pk, undone_at=None).update(undone_at=action.undone_at):
        return
    folder_ids = set(Folder.objects.filter(owner_id=action.owner_id).values_list("pk", flat=True))
    for steps in in_batches(action.steps.select_related("message")):
        overruled = _changed_since(action, steps)
        changes = [
            (step.message, _undone(step, step.message, overruled[step.digest], folder_ids))
            for step in steps
            if step.message
        ]
        if action.kind == ActionKind.REJUDGE:
            # Otherwise the worker would move them again after the next correction.
            changes = [(message, replace(standing, is_placed=True)) for message, standing in changes]
        apply_changes(action.owner_id, changes, door, change)
        _undo_for_deleted(action.owner_id, [step for step in steps if not step.message], overruled, door)


def _changed_since(action: Action, steps: Sequence[Step]) -> dict[str, set[str]]:
    """By digest, the fields that a later action, which still stands, has changed."""
    later = Step.objects.filter(
        digest__among=[step.digest for step in steps],
        action__owner_id=action.owner_id,
        action__pk__gt=action.pk,
        action__undone_at=None,
    )
    changed: dict[str, set[str]] = defaultdict(set)
    for step in later:
        changed[step.digest] |= {field for field, value in step.after.items() if value != step.before[field]}
    return changed


def _undone(step: Step, message: Message, overruled: set[str], folder_ids: set[int]) -> Standing:
    before, after, now = Standing(**step.before), Standing(**step.after), Standing.of(message)
    if "label" in overruled or now.label != after.label:
        return now
    undone = replace(now, label=before.label)
    if "folder_label" not in overruled and now.folder_label == after.folder_label:
        is_gone = before.folder_label.isdigit() and int(before.folder_label) not in folder_ids
        undone = replace(undone, folder_label="" if is_gone else before.folder_label)
    if overruled & {"place", "folder_id"} or (now.place, now.folder_id) != (after.place, after.folder_id):
        return undone
    if before.folder_id and before.folder_id not in folder_ids:
        return undone.at(place_for(undone.label or message.verdict))
    return undone.at(before.place, before.folder_id, is_placed=before.is_placed)


def _undo_for_deleted(
    owner_id: int, steps: Sequence[Step], overruled: dict[str, set[str]], door: str
) -> None:
    """A lesson outlives its message, and so does the Undo of the label behind it."""
    for kind, field in LABEL_FIELDS.items():
        entries = [
            # A folder that the message was in before may be gone, so its lesson is only withdrawn.
            Feedback(digest=step.digest, label=step.before[field] if field == "label" else "", door=door)
            for step in steps
            if step.before[field] != step.after[field] and field not in overruled[step.digest]
        ]
        record_feedback(owner_id, kind, entries)


@transaction.atomic
def withdraw(lesson: Lesson, door: str) -> Action | None:
    """Take back the label behind a lesson. There is an action to undo only if its message is still here."""
    owner, kind = lesson.classifier.owner, lesson.classifier.kind
    if lesson.message_id is None:
        lock_mail(owner.pk)
        record_feedback(owner.pk, kind, [Feedback(digest=lesson.digest, door=door)])
        return None
    take_back = unlabel if kind == ClassifierKind.SPAM else unfile
    return take_back(owner, [lesson.message_id], door)
