"""The bar that follows a correction: what was done, whether it is learned, and Undo."""

from dataclasses import dataclass

from django.http import HttpRequest

from mailfilter.models import Action, Feedback
from mailfilter.triage.explaining import teaching_of

_SESSION_KEY = "announced_action"


@dataclass(frozen=True, slots=True)
class Announcement:
    action: Action
    is_pending: bool
    was_known: bool
    """The action's one message was known so well that it added nothing."""

    @classmethod
    def of(cls, action: Action) -> "Announcement":
        pending = Feedback.objects.filter(classifier__owner_id=action.owner_id, learned_at=None)
        is_pending = pending.filter(message__steps__action=action).exists()
        step = action.steps.first() if action.message_count == 1 and not is_pending else None
        return cls(action, is_pending, bool(step and step.message and teaching_of(step.message).weight == 0))


def announce(request: HttpRequest, action: Action) -> None:
    """Show the bar on the next page."""
    request.session[_SESSION_KEY] = action.pk


def take_announcement(request: HttpRequest) -> Announcement | None:
    action_id = request.session.pop(_SESSION_KEY, None)
    action = Action.objects.filter(owner_id=request.user.pk, pk=action_id).first() if action_id else None
    return Announcement.of(action) if action else None
