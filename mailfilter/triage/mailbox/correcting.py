"""Labelling and moving. The message moves at once; the worker learns from the feedback left here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, replace
from itertools import groupby
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.models import (
    Action,
    ActionKind,
    Category,
    Classifier,
    ClassifierKind,
    Door,
    Feedback,
    FeedbackKind,
    Folder,
    Label,
    MailImport,
    Message,
    PendingBatch,
    Place,
    Step,
)
from mailfilter.models.actions import MARKS

from ..classifier.learning import wake_for_more
from ..core import bulk
from ..core.batches import slices
from ..core.errors import Refused
from ..core.locks import lock_mail
from .categorising import from_same_senders, request_categories
from .releasing import note_relabelled
from .standing import LABEL_FIELDS, Standing

Selection = Collection[int] | QuerySet[Message]
"""Messages by id, or by a query. Those of other users are passed over."""
Outcome = Callable[[Message], Standing]


class Change(NamedTuple):
    digest: str
    message: Message | None
    """None if it is deleted. Its lessons outlive it, and can still be changed."""
    old: Standing
    new: Standing
    step: Step | None = None


def label(owner: User, selection: Selection, label: str, door: str) -> Action | None:
    """Like every action here, returns None where no message changed."""
    if label not in Label.values:
        raise Refused(_("A label is spam or ham."))
    action = Action(owner=owner, kind=ActionKind.LABEL, label=label, door=door)
    received = selected(owner.pk, selection).filter(is_sent=False)
    return start(action, received)


def unlabel(owner: User, selection: Selection, door: str) -> Action | None:
    return start(Action(owner=owner, kind=ActionKind.UNLABEL, door=door), selection)


def verdicts_before_labelling(message_ids: Collection[int]) -> Callable[[Message], str]:
    """A labelled message's own verdict echoes its label, so it cannot say where to go without one."""
    said = Feedback.objects.filter(classifier__kind=ClassifierKind.SPAM, message__among=message_ids)
    before: dict[int, str] = {}
    for message_id, label, verdict in said.order_by("pk").values_list("message_id", "label", "verdict"):
        if not label:
            before.pop(message_id, None)
        elif verdict:
            before.setdefault(message_id, verdict)
    return lambda message: before.get(message.pk, message.arrival_verdict)


def move(
    owner: User, selection: Selection, target: str | Folder, door: str, kind: str = FeedbackKind.CORRECTION
) -> Action | None:
    """Move to one of the owner's folders, or to a `Place`."""
    place, folder = (Place.FOLDER, target) if isinstance(target, Folder) else (target, None)
    if not (folder or (place in Place.values and place != Place.FOLDER)):
        raise Refused(_("There is no such folder."))
    if place == Place.SENT and selected(owner.pk, selection).filter(is_sent=False).exists():
        raise Refused(_("Only mail that you sent can go to Sent."))
    if place == Place.INBOX and not selected(owner.pk, selection).filter(is_sent=False).exists():
        place = Place.SENT  # where they will go, so that History says so
    if place == Place.SPAM:
        selection = selected(owner.pk, selection).filter(is_sent=False)
    action = Action(owner=owner, kind=ActionKind.MOVE, place=place, folder=folder, door=door)
    return start(action, selection, kind)


def unfile(owner: User, selection: Selection, door: str) -> Action | None:
    """Take back what filing taught the folder classifier. The messages stay where they are."""
    return start(Action(owner=owner, kind=ActionKind.UNFILE, door=door), selection)


def categorise(owner: User, selection: Selection, category: str, door: str) -> Action | None:
    """An empty category takes the user's back, and leaves the choice to the filter."""
    if category not in ("", *Category.values):
        raise Refused(_("There is no such category."))
    return start(Action(owner=owner, kind=ActionKind.CATEGORISE, category=category, door=door), selection)


def restore(owner: User, selection: Selection, door: str) -> Action | None:
    """Bring mail back from Trash or Archive to its folder, or to where its label or verdict puts it."""
    return start(Action(owner=owner, kind=ActionKind.RESTORE, door=door), selection)


def standings_before_putting_away(owner_id: int, message_ids: Collection[int]) -> dict[int, Standing]:
    """By id, where a step says so."""
    folder_ids = set(Folder.objects.filter(owner_id=owner_id).values_list("pk", flat=True))
    steps = Step.objects.filter(message__among=message_ids, is_undone=False).exclude(action__kind__in=MARKS)
    return {
        message_id: Standing(**before).among(folder_ids)
        for message_id, before in steps.order_by("pk").values_list("message_id", "before")
        if before["place"] not in (Place.TRASH, Place.ARCHIVE)
    }


def mark_read(owner: User, selection: Selection, is_read: bool = True) -> int:
    ids = ids_of(selection)
    count = selected(owner.pk, ids).exclude(is_read=is_read).count()
    bulk.start(bulk.split("mark_read", owner.pk, ids, is_read=is_read))
    return count


@bulk.operation("mark_read")
def _mark_read(batch: PendingBatch) -> None:
    is_read, change = batch.arguments["is_read"], lock_mail(batch.owner_id)
    set_mark(selected(batch.owner_id, batch.items), "is_read", is_read, change)


def set_mark(messages: QuerySet[Message], field: str, value: bool, change: int) -> None:
    fields: dict[str, bool | None] = {field: value}
    if field == "is_read":
        # Marked unread again, it is still a message that the user has seen, and must not move by itself.
        fields |= {"woke_at": None} if value else {"is_placed": True}
    messages.exclude(**{field: value}).update(**fields, change=change)


@transaction.atomic
def set_starred(owner_id: int, selection: Selection, is_starred: bool) -> None:
    """As a mail program or an import has it. That is no action to undo."""
    set_mark(selected(owner_id, selection), "is_starred", is_starred, lock_mail(owner_id))


def start(action: Action, selection: Selection, kind: str = FeedbackKind.CORRECTION) -> Action | None:
    """Do what the user asked for. The worker finishes a large action, whose count is forecast until then."""
    ids = ids_of(selection)
    if len(ids) <= bulk.BATCH_SIZE:
        return perform(action, ids, _outcome_of(action, ids), kind)
    _require_folder(action)
    if count := _count_changing(action, ids):
        action.message_count = count
        action.save()
        batches = bulk.split("correct", action.owner_id, ids, action, kind=kind)
        batches[-1].arguments = {"kind": kind, "is_last": True}
        bulk.start(batches)
    return action if action.pk else None


@bulk.operation("correct")
def _correct(batch: PendingBatch) -> None:
    assert batch.action
    action, forecast = batch.action, batch.action.message_count
    # What the user has done to a message since asking for this stands.
    later = Step.objects.filter(message__among=batch.items, action__gt=action.pk)
    overruled = later.filter(is_undone=False).exclude(action__kind__in=[ActionKind.REJUDGE, *MARKS])
    ids = set(batch.items) - set(overruled.values_list("message_id", flat=True))
    if action.place != Place.FOLDER or action.folder_id:
        perform(action, ids, _outcome_of(action, ids), batch.arguments["kind"])
    action.message_count = action.steps.count() if batch.arguments.get("is_last") else forecast
    action.save(update_fields=["message_count"])


def _outcome_of(action: Action, message_ids: Collection[int]) -> Outcome:
    match action.kind:
        case ActionKind.LABEL:
            return lambda message: Standing.of(message).labelled(action.label)
        case ActionKind.UNLABEL:
            verdict_of = verdicts_before_labelling(message_ids)
            return lambda message: Standing.of(message).unlabelled(verdict_of(message))
        case ActionKind.UNFILE:
            return lambda message: replace(Standing.of(message), folder_label="")
        case ActionKind.CATEGORISE if action.category:
            return lambda message: Standing.of(message).categorised(action.category)
        case ActionKind.CATEGORISE:
            return lambda message: replace(Standing.of(message), category_label="")
        case ActionKind.RESTORE:
            earlier = standings_before_putting_away(action.owner_id, message_ids)
            return lambda message: Standing.of(message).restored(message.verdict, earlier.get(message.pk))
        case ActionKind.SNOOZE:
            return lambda message: Standing.of(message).snoozed((action.detail or {})["until"])
        case _ if action.sender:  # Moving all of a sender's mail teaches nothing.
            return lambda message: Standing.of(message).at(action.place, action.folder_id)
        case _:
            return lambda message: Standing.of(message).moved(action.place, action.folder_id)


def _count_changing(action: Action, message_ids: Collection[int]) -> int:
    """Messages that stand alike change alike, so the action is tried on one of each group."""
    outcome, count = _outcome_of(action, []), 0
    alike = selected(action.owner_id, message_ids).values(
        *Standing.__slots__, "is_sent", "verdict", "arrival_verdict"
    )
    for group in alike.annotate(size=Count("*")):
        size, message = group.pop("size"), Message(**group)
        count += size if outcome(message).fit_for(message) != Standing.of(message) else 0
    # Those that are not placed yet have been counted.
    return (
        count + selected(action.owner_id, _confirmed_by(action, message_ids)).filter(is_placed=True).count()
    )


def _confirmed_by(action: Action, message_ids: Collection[int]) -> set[int]:
    is_not_spam = (action.kind, action.label) == (ActionKind.LABEL, Label.HAM)
    return unreviewed(message_ids) if is_not_spam else set()


def unreviewed(message_ids: Collection[int]) -> set[int]:
    """Good mail that only a first sync has labelled. With the user's word, it makes its sender known."""
    said = Feedback.objects.filter(
        classifier__kind=ClassifierKind.SPAM, message__among=message_ids, message__label=Label.HAM
    )
    standing = said.filter(is_undone=False).exclude(kind=FeedbackKind.UNDO)
    latest = dict(standing.order_by("pk").values_list("message_id", "kind"))
    return {pk for pk, kind in latest.items() if pk and kind == FeedbackKind.FIRST_SYNC}


def perform(
    action: Action, selection: Selection, outcome: Outcome, kind: str = FeedbackKind.CORRECTION
) -> Action | None:
    """Now, give each selected message the standing that `outcome` names, and record it for Undo."""
    for ids in slices(ids_of(selection), bulk.BATCH_SIZE):
        with transaction.atomic():
            change = lock_mail(action.owner_id)
            _require_folder(action)
            confirmed = _confirmed_by(action, ids)
            steps = [
                step_for(message, new)
                for message in selected(action.owner_id, ids).order_by("pk")
                if (new := outcome(message).fit_for(message)) != Standing.of(message)
                or message.pk in confirmed
            ]
            if steps:
                record_steps(action, steps)
                changes = [
                    Change(step.digest, step.message, Standing(**step.before), Standing(**step.after), step)
                    for step in steps
                ]
                apply_changes(action.owner_id, changes, action.door, kind, change)
                confirming = [step for step in steps if step.message_id in confirmed]
                teach_again(action.owner_id, confirming, action.door, FeedbackKind.CONFIRMATION)
    return action if action.pk else None


def teach_again(owner_id: int, steps: Sequence[Step], door: str, kind: str) -> None:
    """Leave feedback for steps that confirm a label and so do not change it, or for their Undo."""
    entries = [
        Feedback(
            kind=kind,
            step=step,
            message=step.message,
            digest=step.digest,
            mail_import_id=step.message.mail_import_id if step.message else None,
            label=step.after["label"],
            door=door,
        )
        for step in steps
    ]
    record_feedback(owner_id, ClassifierKind.SPAM, entries)


def _require_folder(action: Action) -> None:
    if action.folder_id and not Folder.objects.filter(owner_id=action.owner_id, pk=action.folder_id).exists():
        raise Refused(_("There is no such folder."))


def step_for(message: Message, new: Standing) -> Step:
    return Step(
        message=message, digest=message.digest, before=asdict(Standing.of(message)), after=asdict(new)
    )


def record_relabelling(mail_import: MailImport, steps: Sequence[Step]) -> None:
    """Keep for Undo the labels that an import gave to mail that was already here, an action a label."""
    for label, run in groupby(steps, key=lambda step: step.after["label"]):
        action, _is_new = mail_import.actions.filter(undone_at=None).get_or_create(
            mail_import=mail_import,
            kind=ActionKind.LABEL,
            label=label,
            defaults={"owner_id": mail_import.owner_id, "door": Door.IMPORT},
        )
        record_steps(action, list(run))


def record_steps(action: Action, steps: Sequence[Step]) -> None:
    action.message_count += len(steps)
    action.save()
    for step in steps:
        step.action = action
    Step.objects.bulk_create(steps)


def selected(owner_id: int, selection: Selection) -> QuerySet[Message]:
    return Message.objects.filter(owner_id=owner_id, pk__among=ids_of(selection))


def ids_of(selection: Selection) -> list[int]:
    """A query is run once and first, as the change may alter what it matches."""
    return sorted(
        set(selection.values_list("pk", flat=True) if isinstance(selection, QuerySet) else selection)
    )


def record_feedback(owner_id: int, kind: str, entries: Sequence[Feedback]) -> None:
    if entries:
        classifier = Classifier.objects.get(owner_id=owner_id, kind=kind)
        for entry in entries:
            entry.classifier = classifier
        wake_for_more(classifier.pk)
        Feedback.objects.bulk_create(entries)


def apply_changes(owner_id: int, changes: Sequence[Change], door: str, kind: str, change: int) -> None:
    """Move the messages, and leave feedback of this kind. The caller holds the lock on the mail."""
    changes = [one._replace(new=one.new.fit_for(one.message)) if one.message else one for one in changes]
    for classifier_kind, field in LABEL_FIELDS.items():
        entries = [
            Feedback(
                kind=kind,
                step=step,
                message=message,
                digest=digest,
                mail_import_id=message.mail_import_id if message else None,
                label=getattr(new, field),
                verdict=message.verdict if message and classifier_kind == ClassifierKind.SPAM else "",
                door=door,
            )
            for digest, message, old, new, step in changes
            if getattr(new, field) != getattr(old, field)
        ]
        record_feedback(owner_id, classifier_kind, entries)
    relabelled = [one.message for one in changes if one.message and one.new.label != one.old.label]
    note_relabelled(owner_id, relabelled, door)
    if taught := [
        one.message for one in changes if one.message and one.new.category_label != one.old.category_label
    ]:
        request_categories(owner_id, Q(pk__among=[one.pk for one in taught]) | from_same_senders(taught))

    alike = defaultdict(list)
    for one in changes:
        if one.message:
            has_moved = (one.new.place, one.new.snoozed_until) != (one.old.place, one.old.snoozed_until)
            alike[one.new, has_moved].append(one.message.pk)
    for (new, has_moved), ids in alike.items():
        moved_at = {"moved_at": timezone.now()} if has_moved else {}
        Message.objects.filter(pk__among=ids).update(**asdict(new), **moved_at, change=change)
