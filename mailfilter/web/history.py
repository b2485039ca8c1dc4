"""A user's actions and imports as one list, newest first."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Value

from mailfilter.models import Action, Feedback, MailImport, Step
from mailfilter.models.actions import MARKS

ENTRIES_A_PAGE = 30


@dataclass(frozen=True, slots=True)
class History:
    page: "Page[Any]"
    entries: list[tuple[Action | None, MailImport | None]]


def history_of(owner: User, page_number: str | None) -> History:
    action_keys = Action.objects.filter(owner=owner).values_list("created_at", "id", Value(True))
    import_keys = MailImport.objects.filter(owner=owner).values_list("created_at", "id", Value(False))
    keys = action_keys.union(import_keys, all=True).order_by("-created_at", "-id")
    page = Paginator(keys, ENTRIES_A_PAGE).get_page(page_number)
    actions = described_actions(owner).in_bulk([key for _, key, is_action in page if is_action])
    imports = MailImport.objects.in_bulk([key for _, key, is_action in page if not is_action])
    entries = [
        (actions.get(key), None) if is_action else (None, imports.get(key)) for _, key, is_action in page
    ]
    return History(page, [entry for entry in entries if any(entry)])


def described_actions(owner: User) -> QuerySet[Action]:
    """Each with whether it `teaches` and `is_pending`, and the `subject` of its first message."""
    steps = Step.objects.filter(action=OuterRef("pk"))
    is_same = Q(before__label=F("after__label"), before__folder_label=F("after__folder_label"))
    teaching = steps.filter(~is_same | Q(feedback__isnull=False))
    teaching = teaching.exclude(action__kind__in=MARKS)
    pending = Feedback.objects.filter(classifier__owner=owner, learned_at=None).values("digest")
    actions: QuerySet[Action] = (
        Action.objects.filter(owner=owner)
        .select_related("folder")
        .annotate(
            teaches=Exists(teaching),
            is_pending=Exists(steps.filter(digest__in=pending)),
            subject=Subquery(steps.order_by("pk").values("message__subject")[:1]),
        )
    )
    return actions
