"""What the lists show around the messages."""

from django.contrib.auth.models import User
from django.db.models import Case, Count, Exists, IntegerField, OuterRef, Q, QuerySet, Subquery, When
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.models import Action, ActionKind, Message, Step
from mailfilter.models.actions import MARKS

from ..core.errors import Refused


def unread_counts(owner: User) -> dict[str | int, int]:
    """By place, or for a folder by its id. Lists with nothing unread are left out."""
    groups = (
        Message.objects.filter(owner=owner, is_read=False)
        .values_list("place", "folder")
        .annotate(number=Count("*"))
    )
    return {folder_id or place: number for place, folder_id, number in groups}


def automatic_moves(owner: User) -> QuerySet[Action]:
    """What the worker moved, newest first, until the user undoes or dismisses it."""
    moves = Action.objects.filter(owner=owner, kind=ActionKind.REJUDGE, undone_at=None, dismissed_at=None)
    return moves.select_related("folder").order_by("-pk")


def standing_moves(owner: User) -> QuerySet[Action]:
    """The automatic moves that still hold, each with a `standing_count` of the mail unchanged since."""
    later = Step.objects.filter(message=OuterRef("message"), pk__gt=OuterRef("pk"), is_undone=False)
    later = later.exclude(action__kind__in=MARKS)
    standing = Step.objects.filter(
        ~Exists(later), action=OuterRef("pk"), is_undone=False, message__place=OuterRef("place")
    )
    count = Subquery(standing.values("action").annotate(number=Count("*")).values("number"))
    # A pass over the backlog can be too large to count for every page.
    is_of_backlog = Q(place="")
    count_or_all = Case(When(is_of_backlog, "message_count"), default=count, output_field=IntegerField())
    moves = automatic_moves(owner).filter(is_of_backlog | Exists(standing))
    counted: QuerySet[Action] = moves.annotate(standing_count=count_or_all)
    return counted


def whereabouts(action: Action) -> list[tuple[str, str | None, int]]:
    """Where an action's messages are now: the place, any folder's name, and how many. Folders come last."""
    messages = Message.objects.filter(steps__action=action)
    groups = messages.values_list("place", "folder__name").annotate(number=Count("*"))
    return sorted(groups, key=lambda group: (bool(group[1]), -group[2], group[:2]))


def dismiss(action: Action) -> None:
    """Dismiss the news of this automatic move and of all before it."""
    if action.kind != ActionKind.REJUDGE:
        raise Refused(_("Only the news of an automatic move can be dismissed."))
    automatic_moves(action.owner).filter(pk__lte=action.pk).update(dismissed_at=timezone.now())
