"""Opening a message, which makes it read, and so keeps the filter from moving it."""

from enum import StrEnum, auto

from mailfilter.models import ActionKind, Classifier, Feedback, Message

from .correcting import mark_read


class Opening(StrEnum):
    READ = auto()
    WAITING = auto()
    """The filter has yet to say whether it moves."""
    MOVED = auto()


def open_for_reading(message: Message, after_action_id: int | None = None) -> Opening:
    """One that opened by itself after an action is read only if the filter then leaves it where it is."""
    if message.is_read:
        if message.came_read:
            Message.objects.filter(pk=message.pk).update(came_read=False)
        return Opening.READ
    if after_action_id is not None and not (message.is_placed or message.label):
        # In the worker's own order, so that a move made meanwhile is not missed.
        is_waiting = _is_filter_behind(message.owner_id)
        if _was_moved(message, after_action_id):
            message.refresh_from_db()
            return Opening.MOVED
        if is_waiting:
            return Opening.WAITING
    mark_read(message.owner, [message.pk])
    return Opening.READ


def _is_filter_behind(owner_id: int) -> bool:
    corrections = Feedback.objects.filter(classifier__owner_id=owner_id, learned_at=None, step__isnull=False)
    return corrections.exists() or Classifier.objects.filter(owner_id=owner_id, needs_rejudging=True).exists()


def _was_moved(message: Message, after_action_id: int) -> bool:
    moves = message.steps.filter(action__kind=ActionKind.REJUDGE, is_undone=False)
    return moves.filter(action_id__gt=after_action_id).exists()
