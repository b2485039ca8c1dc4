"""The bar that follows a correction: what was done, whether it is learned, and Undo."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from mailfilter.models import Action, ActionKind, Feedback, Label, Message, Place, RuleEffect
from mailfilter.models.actions import Reason
from mailfilter.triage.classifier.explaining import explain, teaching_of
from mailfilter.triage.mailbox.listing import whereabouts
from mailfilter.triage.mailbox.rules import changes_rule

from .snooze_times import day_and_time

NAMED_PLACES = 5

_ACTION_KEY = "announced_action"
_TEXT_KEY = "announced_words"


class WayBack(NamedTuple):
    """What to do to a message to put it where it was, after something that Undo cannot reverse."""

    message_id: int
    command: str


@dataclass(frozen=True, slots=True)
class Announcement:
    text: str
    action: Action | None = None
    is_pending: bool = False
    was_known: bool = False
    """The action's one message was known so well that it added nothing."""
    way_back: WayBack | None = None

    @property
    def categorised_message(self) -> Message | None:
        """The action's one message, whose sender may be given a rule next."""
        action = self.action
        if (
            not (
                action
                and action.kind == ActionKind.CATEGORISE
                and action.category
                and action.message_count == 1
            )
            or action.undone_at
        ):
            return None
        return Message.objects.filter(steps__action=action).exclude(from_address="").first()

    @classmethod
    def of(cls, action: Action) -> "Announcement":
        pending = Feedback.objects.filter(classifier__owner_id=action.owner_id, learned_at=None)
        is_pending = pending.filter(step__action=action).exists()
        step = action.steps.first() if action.message_count == 1 and action.label and not is_pending else None
        was_known = bool(step and step.message and _was_known(step.message))
        text = outcome_of_undo(action) or f"{summary(action)} {_destination(action)}".strip()
        return cls(text, action, is_pending, was_known)


def _was_known(message: Message) -> bool:
    """Its words may have had nothing to teach, while a rule or a check still goes against the label."""
    return teaching_of(message).weight == 0 and explain(message).verdict == message.label


def outcome_of_undo(action: Action) -> str:
    """Empty if Undo has not been tried."""
    count = action.overruled_count
    if action.kind == ActionKind.DELETE:
        return _gone(count) if count else ""
    if not count:
        return _undone(action) if action.undone_at else ""
    if action.undone_at:
        text = ngettext(
            "Partly undone: %(count)s message was changed again since, and stays as it is.",
            "Partly undone: %(count)s messages were changed again since, and stay as they are.",
            count,
        )
    else:
        text = ngettext(
            "Not undone: the message had been changed again. That change must be undone first.",
            "Not undone: all %(count)s messages had been changed again. Those changes must be undone first.",
            count,
        )
    return text % {"count": count}


def _undone(action: Action) -> str:
    gone = action.message_count - action.steps.exclude(message=None).count()
    if gone <= 0:
        return _("Undone.")
    has_changed = gone < action.message_count or action.label or changes_rule(action)
    return f"{_('Undone.')} {_gone(gone)}" if has_changed else _gone(gone)


def _gone(count: int) -> str:
    return ngettext(
        "%(count)s message is gone: it was deleted for good, and cannot be brought back.",
        "%(count)s messages are gone: they were deleted for good, and cannot be brought back.",
        count,
    ) % {"count": count}


def summary(action: Action) -> str:
    if reason := (action.detail or {}).get("reason"):
        return f"{Reason(reason).label} {_of_mail(action)}"
    if not action.sender:
        return _of_mail(action)
    if action.category:
        names = {"sender": action.sender["value"], "category": action.get_category_display()}
        return _("Mail from %(sender)s now goes to %(category)s.") % names
    present = _of_mail(action) if action.message_count else _("There was none in the Inbox.")
    return f"{_of_new_mail(action, action.sender)} {present}"


def _destination(action: Action) -> str:
    """Empty where the action itself tells, as a label does for mail that was not put away."""
    put_away = action.steps.filter(before__place__in=[Place.TRASH, Place.ARCHIVE, Place.FOLDER])
    is_label_on_put_away = action.kind == ActionKind.LABEL and put_away.exists()
    if not (action.kind in (ActionKind.RESTORE, ActionKind.UNLABEL) or is_label_on_put_away):
        return ""
    groups = whereabouts(action)
    names = [
        f"{folder or Place(place).label}" + (f" ({count})" if len(groups) > 1 else "")
        for place, folder, count in groups[:NAMED_PLACES]
    ]
    places = ", ".join(names + ["…"] * (len(groups) > NAMED_PLACES))
    return _("Now in %(places)s.") % {"places": places} if groups else ""


def _of_new_mail(action: Action, change: dict[str, Any]) -> str:
    if "after" not in change:
        return _("New mail from %(sender)s comes as before.") % {"sender": change["value"]}
    if change["after"]["effect"] == RuleEffect.BLOCK:
        return _("New mail from %(sender)s goes to Spam.") % {"sender": change["value"]}
    names = {"sender": change["value"], "folder": action.folder or _("a deleted folder")}
    return _("New mail from %(sender)s goes to %(folder)s.") % names


def _of_mail(action: Action) -> str:
    count = getattr(action, "standing_count", action.message_count)
    if action.is_of_backlog:
        text = ngettext(
            "The filter judged your mail again and moved %(count)s message.",
            "The filter judged your mail again and moved %(count)s messages.",
            count,
        )
    elif action.kind == ActionKind.REJUDGE and not action.detail and action.causes.exists():
        text = ngettext(
            "%(count)s similar message moved to %(place)s.",
            "%(count)s similar messages moved to %(place)s.",
            count,
        )
    elif action.kind == ActionKind.REJUDGE and not action.detail:
        text = ngettext(
            "The filter judged recent mail again and moved %(count)s message to %(place)s.",
            "The filter judged recent mail again and moved %(count)s messages to %(place)s.",
            count,
        )
    elif action.kind == ActionKind.DELETE:
        text = ngettext("%(count)s message deleted for good.", "%(count)s messages deleted for good.", count)
    elif action.kind == ActionKind.READ:
        text = ngettext("%(count)s message marked as read.", "%(count)s messages marked as read.", count)
    elif action.kind == ActionKind.UNREAD:
        text = ngettext("%(count)s message marked as unread.", "%(count)s messages marked as unread.", count)
    elif action.kind == ActionKind.STAR:
        text = ngettext("%(count)s message starred.", "%(count)s messages starred.", count)
    elif action.kind == ActionKind.UNSTAR:
        text = ngettext(
            "Star removed from %(count)s message.", "Star removed from %(count)s messages.", count
        )
    elif action.kind == ActionKind.STOP_WAITING:
        text = ngettext(
            "No longer waiting for an answer to %(count)s message.",
            "No longer waiting for an answer to %(count)s messages.",
            count,
        )
    elif action.kind == ActionKind.SNOOZE:
        text = ngettext(
            "%(count)s message snoozed until %(time)s.", "%(count)s messages snoozed until %(time)s.", count
        )
    elif action.kind in (ActionKind.MOVE, ActionKind.REJUDGE) or action.category:
        text = ngettext(
            "%(count)s message moved to %(place)s.", "%(count)s messages moved to %(place)s.", count
        )
    elif action.kind == ActionKind.RESTORE:
        text = ngettext("%(count)s message restored.", "%(count)s messages restored.", count)
    elif action.label == Label.SPAM:
        text = ngettext("%(count)s message marked as spam.", "%(count)s messages marked as spam.", count)
    elif action.label == Label.HAM:
        text = ngettext(
            "%(count)s message marked as not spam.", "%(count)s messages marked as not spam.", count
        )
    else:
        text = ngettext(
            "Label removed from %(count)s message.", "Label removed from %(count)s messages.", count
        )
    return text % {
        "count": count,
        "place": action.destination,
        "time": action.until and day_and_time(action.until),
    }


def announce(request: HttpRequest, action: Action) -> None:
    """Show the bar on the next page."""
    request.session[_ACTION_KEY] = action.pk


def tell(request: HttpRequest, text: str, way_back: WayBack | None = None) -> None:
    """Show the bar on the next page, for something that has no Undo."""
    request.session[_TEXT_KEY] = [text, way_back]


def take_announcement(request: HttpRequest) -> Announcement | None:
    action_id = request.session.pop(_ACTION_KEY, None)
    text, way_back = request.session.pop(_TEXT_KEY, (None, None))
    action = Action.objects.filter(owner_id=request.user.pk, pk=action_id).first() if action_id else None
    if action:
        return Announcement.of(action)
    return Announcement(text, way_back=way_back and WayBack(*way_back)) if text else None
