"""Undo: putting back what an action changed, with the lessons that it replaced and the mail that it moved."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from mailfilter.deciding import place_for
from mailfilter.models import (
    Action,
    ActionKind,
    ClassifierKind,
    Feedback,
    FeedbackKind,
    Folder,
    ImportStatus,
    Lesson,
    PendingBatch,
    Place,
    Step,
)
from mailfilter.models.actions import MARKS

from ..core import bulk, jobs
from ..core.jobs import Steps
from ..core.locks import lock_mail
from .correcting import Change, apply_changes, categorise, record_steps, teach_again, unfile, unlabel
from .marking import take_back_ignoring, take_back_marks
from .rules import changes_rule, take_back_rule
from .standing import LABEL_FIELDS, Standing

LATELY = timedelta(hours=1)
"""How far back `undo_latest` reaches, so that a stray key leaves yesterday's work alone."""

_CATEGORY = frozenset({"category", "category_label"})
_LABELS = frozenset(LABEL_FIELDS.values()) - _CATEGORY
_WITHDRAWING: dict[str, str] = {
    ClassifierKind.SPAM: ActionKind.UNLABEL,
    ClassifierKind.FOLDER: ActionKind.UNFILE,
    ClassifierKind.CATEGORY: ActionKind.CATEGORISE,
}
_PLACE = frozenset({"place", "folder_id", "snoozed_until"})


def undo(action: Action, door: str) -> None:
    """What has been changed again since stays, and is counted in the action's `overruled_count`."""
    if action.kind == ActionKind.DELETE:
        # It cannot be undone. The note of the attempt lets `undo_latest` go on past it.
        action.overruled_count = action.message_count
        action.save(update_fields=["overruled_count"])
        return
    batches = _begin(action, door)
    if not bulk.is_small(batches):
        # It counts as undone from now, even if the worker has to finish it.
        Action.objects.filter(pk=action.pk, undone_at=None).update(undone_at=timezone.now())
    bulk.start(batches)
    with suppress(Action.DoesNotExist):
        action.refresh_from_db()


def undoing(action: Action, door: str) -> Steps:
    """`undo`, as steps of a job."""
    yield from bulk.running(_begin(action, door))


@transaction.atomic
def _begin(action: Action, door: str) -> list[PendingBatch]:
    take_back_rule(action)
    take_back_ignoring(action)
    lock_mail(action.owner_id)
    if action.pending_batches.all().delete()[0]:
        # It stops at the part that is done.
        Action.objects.filter(pk=action.pk).update(message_count=action.steps.count())
    return _batches(action, door)


def undo_latest(owner: User, door: str) -> Action | None:
    """Undo the last thing lately done through this door. Each call goes one further back."""
    lately = Action.objects.filter(owner=owner, door=door, created_at__gte=timezone.now() - LATELY)
    if action := lately.filter(undone_at=None, overruled_count=0).order_by("pk").last():
        undo(action, door)
    return action


@transaction.atomic
def undo_lesson(lesson: Lesson, door: str) -> Action | None:
    """Undo the step that gave a lesson. One that came with the mail is withdrawn, by a new action."""
    lock_mail(lesson.classifier.owner_id)
    said = Feedback.objects.filter(classifier=lesson.classifier, digest=lesson.digest)
    if said.filter(learned_at=None).exists():
        return None  # It is on its way out already, and a second press must not take the one before it.
    standing = said.filter(is_undone=False).exclude(kind__in=[FeedbackKind.UNDO, FeedbackKind.CONFIRMATION])
    latest = standing.order_by("pk").last()
    if latest and (step := latest.step) and not step.is_undone:
        jobs.finish(bulk.running(_batches(step.action, door, only=step.pk)))
        if Step.objects.get(pk=step.pk).is_undone:
            return None
    return withdraw(lesson, door)


@transaction.atomic
def withdraw(lesson: Lesson, door: str) -> Action | None:
    """Take back the label behind a lesson, even if its message is deleted."""
    owner, kind = lesson.classifier.owner, lesson.classifier.kind
    if lesson.message_id is not None:
        if kind == ClassifierKind.CATEGORY:
            return categorise(owner, [lesson.message_id], "", door)
        return (unlabel if kind == ClassifierKind.SPAM else unfile)(owner, [lesson.message_id], door)
    change = lock_mail(owner.pk)
    new = Standing.of_deleted()
    taught: dict[str, Any] = {LABEL_FIELDS[kind]: lesson.label}
    old = replace(new, **taught)
    action = Action(owner=owner, kind=_WITHDRAWING[kind], door=door)
    step = Step(digest=lesson.digest, before=asdict(old), after=asdict(new))
    record_steps(action, [step])
    apply_changes(
        owner.pk, [Change(lesson.digest, None, old, new, step)], door, FeedbackKind.CORRECTION, change
    )
    return action


def _batches(
    action: Action, door: str, *, only: int | None = None, is_asked: bool = True
) -> list[PendingBatch]:
    """For all of an action's steps, or `only` one. An automatic move also goes, unasked, with its cause."""
    standing = action.steps.filter(is_undone=False).order_by("pk")
    ids = [only] if only else list(standing.values_list("pk", flat=True))
    return [
        *bulk.split("undo", action.owner_id, ids, action_id=action.pk, door=door, is_asked=is_asked),
        bulk.last_step(
            "end_undo", action.owner_id, action_id=action.pk, door=door, only=only, tried=len(ids)
        ),
    ]


@bulk.operation("undo")
def _undo(batch: PendingBatch) -> None:
    change = lock_mail(batch.owner_id)
    standing = Step.objects.filter(pk__among=batch.items, is_undone=False)
    if steps := list(standing.select_related("message").order_by("pk")):
        _put_back(steps[0].action, steps, batch.arguments["door"], change, batch.arguments["is_asked"])


@bulk.operation("end_undo")
def _end_undo(batch: PendingBatch) -> None:
    lock_mail(batch.owner_id)
    if not (action := Action.objects.filter(pk=batch.arguments["action_id"]).first()):
        return
    standing, only = action.steps.filter(is_undone=False), batch.arguments["only"]
    overruled = (standing.filter(pk=only) if only else standing).count()
    has_undone = overruled < batch.arguments["tried"]
    if standing.count() == overruled:
        tried = action.steps.filter(pk=only) if only else action.steps.all()
        is_undone = not overruled or tried.filter(is_undone=True).exists() or changes_rule(action)
        action.undone_at = (action.undone_at or timezone.now()) if is_undone else None
        action.overruled_count = overruled
        action.save(update_fields=["overruled_count", "undone_at"])
    if has_undone:
        _put_back_look_alikes(action, batch.arguments["door"])


def _put_back(action: Action, steps: Sequence[Step], door: str, change: int, is_asked: bool) -> None:
    if action.kind in MARKS:
        take_back_marks(action, steps, change)
        return
    folder_ids = set(Folder.objects.filter(owner_id=action.owner_id).values_list("pk", flat=True))
    later = _changed_since(action, steps)
    changes = [one for step in steps if (one := _reverse(action, step, later[step.pk], folder_ids))]
    if action.kind == ActionKind.REJUDGE and is_asked:
        # Otherwise the worker would move them again after the next correction.
        changes = [one._replace(new=replace(one.new, is_placed=True)) for one in changes]
    ids = [one.step.pk for one in changes if one.step]
    Step.objects.filter(pk__among=ids).update(is_undone=True)
    Feedback.objects.filter(step__among=ids).update(is_undone=True)
    apply_changes(action.owner_id, changes, door, FeedbackKind.UNDO, change)
    confirmations = Feedback.objects.filter(step__among=ids, kind=FeedbackKind.CONFIRMATION)
    confirming = set(confirmations.values_list("step_id", flat=True))
    unconfirmed = [step for step in steps if step.pk in confirming and "label" not in later[step.pk]]
    teach_again(action.owner_id, unconfirmed, door, FeedbackKind.UNDO)
    if action.mail_import and action.mail_import.status != ImportStatus.REMOVING:
        action.mail_import.sources.filter(digest__among=[one.digest for one in changes]).update(label="")


def _put_back_look_alikes(cause: Action, door: str) -> None:
    """At once where nothing else moved them. Otherwise the model decides, once it has unlearned."""
    for move in cause.effects.filter(undone_at=None).order_by("-pk"):
        Action.objects.filter(pk=move.pk).update(is_in_doubt=True)
        if not Step.objects.filter(action__effects=move, is_undone=False).exists():
            batches = _batches(move, door, is_asked=False)
            if bulk.is_small(batches, bulk.BATCHES_IN_REQUEST):
                jobs.finish(bulk.running(batches))
            else:
                bulk.leave_to_worker(batches)


def _changed_since(action: Action, steps: Sequence[Step]) -> dict[int, set[str]]:
    """For each step's id, the fields that later steps, which still stand, have changed."""
    later = Step.objects.filter(
        digest__among=[step.digest for step in steps],
        action__owner_id=action.owner_id,
        pk__gt=steps[0].pk,
        is_undone=False,
    ).exclude(action__kind__in=MARKS)
    if action.kind != ActionKind.REJUDGE:
        # The filter does not overrule the user.
        later = later.exclude(action__kind=ActionKind.REJUDGE)
    by_digest = defaultdict(list)
    for one in later:
        by_digest[one.digest].append(one)
    return {
        step.pk: {field for one in by_digest[step.digest] if one.pk > step.pk for field in _changed_by(one)}
        for step in steps
    }


def _changed_by(step: Step) -> set[str]:
    return {field for field, value in step.after.items() if value != step.before[field]}


def _reverse(action: Action, step: Step, later: set[str], folder_ids: set[int]) -> Change | None:
    """None if the step is overruled."""
    before, after = (Standing(**one).among(folder_ids) for one in (step.before, step.after))
    now = Standing.of(step.message) if step.message else after
    new = now
    if _changed_by(step) & _CATEGORY:
        if later & _CATEGORY:
            return None
        new = replace(new, category=before.category, category_label=before.category_label)
        if before.where == after.where and before.labels == after.labels:
            return Change(step.digest, step.message, now, new, step)
    later -= _CATEGORY
    has_moved = bool(later & _PLACE) or (now.is_placed and now.where != after.where)
    if _changed_by(step) & _LABELS:
        if later & _LABELS or now.labels != after.labels:
            return None
        new = replace(new, label=before.label, folder_label=before.folder_label)
    elif has_moved or (later and action.kind == ActionKind.REJUDGE):
        return None
    if not has_moved:
        # A label that was given since says which of the filter's lists it returns to.
        is_relabelled = new.label not in ("", before.label) and before.place in (Place.UNSURE, Place.SPAM)
        where = (place_for(new.label), None) if is_relabelled else before.where
        new = new.at(
            *where, is_placed=before.is_placed or bool(later) or (now.is_placed and not after.is_placed)
        )
        new = replace(new, snoozed_until=before.snoozed_until)
    return Change(step.digest, step.message, now, new, step)
