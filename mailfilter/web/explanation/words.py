"""One token made ready for a page: its counts, and the lessons behind them."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.core.paginator import Page, Paginator
from django.utils.translation import gettext as _

from mailfilter.bayes.advisers import COLLEAGUES, STARTER
from mailfilter.mail.tokens import MAX_TOKEN_LENGTH, all_spellings
from mailfilter.models import Category, ClassifierKind, Label, Lesson, Place
from mailfilter.triage.classifier.breakdown.naming import ShownToken, show_token
from mailfilter.triage.classifier.tracing import leans_of_advisers, trace
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.standing import NO_FOLDER

LESSONS_A_PAGE = 10


@dataclass(frozen=True, slots=True)
class ClassCount:
    label: str
    name: str
    count: int
    total: int

    @property
    def share(self) -> float:
        return self.count / self.total if self.total else 0.0


@dataclass(frozen=True, slots=True)
class TracedWord:
    token: str
    kind: str
    shown: ShownToken
    counts: list[ClassCount]
    """The class where it is commonest comes first."""
    page: "Page[Lesson]"
    lessons: list[tuple[Lesson, str]]
    """Those of the page, each with the name of its class."""
    spellings: list[tuple[str, ShownToken]]
    """The other tokens under which the same word has been counted."""
    is_ignored: bool
    lean: float = 0.0
    """Among colleagues. Positive is towards spam."""
    starter_lean: float = 0.0


def trace_word(owner: User, token: str, kind: str, page_number: str | None) -> TracedWord:
    try:
        found = trace(owner, token, kind)
    except Refused as refusal:
        raise BadRequest(str(refusal)) from refusal
    names = _class_names(owner, kind)
    counts = [
        ClassCount(label, name, found.counts.get(label, 0), found.totals.get(label, 0))
        for label, name in names.items()
        if kind == ClassifierKind.SPAM or label in found.counts
    ]
    counts.sort(key=lambda one: -one.share)
    page = Paginator(found.lessons, LESSONS_A_PAGE).get_page(page_number)
    lessons = [(lesson, names.get(lesson.label, _("Folder"))) for lesson in page]
    spellings = [
        (other, show_token(other))
        for other in sorted(all_spellings([token]) - {token})
        if 0 < len(other) <= MAX_TOKEN_LENGTH and any(trace(owner, other, kind).counts.values())
    ]
    leans = leans_of_advisers(owner, token) if kind == ClassifierKind.SPAM else {}
    return TracedWord(
        token,
        kind,
        show_token(token),
        counts,
        page,
        lessons,
        spellings,
        found.is_ignored,
        leans.get(COLLEAGUES, 0.0),
        leans.get(STARTER, 0.0),
    )


def _class_names(owner: User, kind: str) -> dict[str, str]:
    if kind == ClassifierKind.SPAM:
        return {label.value: str(label.label) for label in Label}
    if kind == ClassifierKind.CATEGORY:
        return {category.value: str(category.label) for category in Category}
    return {folder.label: folder.name for folder in owner.folders.all()} | {NO_FOLDER: str(Place.INBOX.label)}
