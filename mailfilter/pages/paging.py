"""Numbered pages, for lists that are short enough to count."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

ROWS_A_PAGE = 50


def paged(
    request: HttpRequest, rows: QuerySet[Any] | Sequence[object], size: int = ROWS_A_PAGE
) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))
