"""The words that most mark spam, good mail and each folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from mailfilter.mail.tokens import MAX_TOKEN_LENGTH
from mailfilter.models import ClassifierKind, Folder, Label
from mailfilter.triage.classifier.breakdown.naming import show_token
from mailfilter.triage.classifier.vocabulary import Vocabulary
from mailfilter.triage.mailbox.standing import NO_FOLDER

from ..access import UserRequest, private
from .spreadsheet import csv_download

WORDS_AT_A_GLANCE = 10
WORDS_A_PAGE = 100


@dataclass(frozen=True, slots=True)
class Group:
    """One class, and the words that mark it."""

    kind: str
    label: str
    name: str
    vocabulary: Vocabulary

    def listed(self, size: int, page_number: str | None) -> dict[str, Any]:
        page = Paginator(range(self.vocabulary.size(self.label)), size).get_page(page_number)
        markers = self.vocabulary.markers(self.label, (page.number - 1) * size, page.number * size)
        return {"group": self, "page": page, "words": [(one, show_token(one.token)) for one in markers]}


@private
@require_safe
def page(request: UserRequest) -> HttpResponse:
    search, chosen = _search(request), request.GET.get("marks")
    groups = list(_groups(request.user, search, chosen))
    if chosen and not groups and not any(chosen in classes for classes in _names(request.user).values()):
        raise Http404
    size, number = (WORDS_A_PAGE, request.GET.get("page")) if chosen else (WORDS_AT_A_GLANCE, None)
    lists = [group.listed(size, number) for group in groups]
    context = {"section": "model", "search": search, "chosen": chosen, "lists": lists}
    return render(request, "model/words.html", context)


@private
@require_safe
def export(request: UserRequest) -> HttpResponse:
    return csv_download("words.csv", _rows(_groups(request.user, _search(request), request.GET.get("marks"))))


def _search(request: UserRequest) -> str:
    return request.GET.get("q", "").strip()[:MAX_TOKEN_LENGTH]


def _names(owner: User) -> dict[str, dict[str, str]]:
    """For each classifier, the classes that it could have."""
    folders = {folder.label: folder.name for folder in Folder.objects.filter(owner=owner)}
    return {
        ClassifierKind.SPAM: {label.value: str(label.label) for label in Label},
        ClassifierKind.FOLDER: folders | {NO_FOLDER: _("Inbox")},
    }


def _groups(owner: User, search: str, chosen: str | None) -> Iterator[Group]:
    for kind, classes in _names(owner).items():
        if not chosen or chosen in classes:
            vocabulary = Vocabulary(owner, kind, search)
            for label, name in classes.items():
                if label in vocabulary.classes and (not chosen or chosen == label):
                    yield Group(kind, label, name, vocabulary)


def _rows(groups: Iterator[Group]) -> Iterator[list[str | float]]:
    yield [_("Marks"), _("Word"), _("Where it was found"), _("Strength"), _("Count"), _("Count elsewhere")]
    for group in groups:
        name = group.name
        if group.kind == ClassifierKind.FOLDER:
            name = _("Folder: %(name)s") % {"name": name}
        for one in group.vocabulary.markers(group.label):
            shown = show_token(one.token)
            yield [name, shown.word, shown.source, round(one.strength, 4), one.count, one.count_elsewhere]
