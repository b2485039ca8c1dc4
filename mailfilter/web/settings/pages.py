"""What the settings pages share."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from mailfilter.triage.core.errors import Refused

from ..responses import back

ROWS_A_PAGE = 50

Change = Callable[..., str]
"""Takes a form's fields by name, calls a use case, and returns the notice that says what was done."""


def show(request: HttpRequest, template: str, **context: object) -> HttpResponse:
    return render(request, f"settings/{template}.html", {"section": "settings", **context})


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def paged(request: HttpRequest, rows: QuerySet[Any] | Sequence[object]) -> "Page[Any]":
    return Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))


def attempt(request: HttpRequest, form: forms.Form, change: Change) -> bool:
    """A refusal becomes an error of the form, which keeps what was typed."""
    if form.is_valid():
        try:
            messages.success(request, change(**form.cleaned_data))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return form.is_valid()


def attempt_and_go_back(request: HttpRequest, form: forms.Form, change: Change) -> HttpResponse:
    """For a form on another page, where an error can only be a notice."""
    if not attempt(request, form, change):
        messages.error(request, " ".join(map(str, chain.from_iterable(form.errors.values()))))
    return back(request)
