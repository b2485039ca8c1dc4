"""The staff's three logs as CSV files, newest first. Times are in UTC, and values are not translated."""

from collections.abc import Iterator
from datetime import UTC
from itertools import chain
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.views.decorators.http import require_safe

from mailfilter.models import SignIn, StaffAction
from mailfilter.triage.mailbox.verdict_log import search_log

from ..model.spreadsheet import csv_download
from .pages import StaffRequest, staff_only


@staff_only
@require_safe
def staff_actions(request: StaffRequest) -> HttpResponse:
    columns = {
        "staff": "staff_name",
        "action": "kind",
        "user": "user_name",
        **_named("role", "addresses_added", "addresses_removed", "rule_scope", "rule_value"),
        "quota_before": "quotas__0",
        "quota_after": "quotas__1",
    }
    return _download("staff-actions.csv", StaffAction.objects.order_by("-pk"), columns)


@staff_only
@require_safe
def sign_ins(request: StaffRequest) -> HttpResponse:
    columns = _named("outcome", "method", "second_factor", "ip_address", "user_agent")
    return _download("sign-ins.csv", SignIn.objects.order_by("-pk"), {"user": "user__username", **columns})


@staff_only
@require_safe
def verdicts(request: StaffRequest) -> HttpResponse:
    columns = {
        "user": "owner__username",
        **_named(
            "door", "recipient", "from_address", "sender", "message_id", "verdict", "points", "log_odds"
        ),
        **_named("checks", "outcome", "is_over_quota", "place"),
        **{f"rule_{key}": f"rule__{key}" for key in ("effect", "value", "is_site")},
    }
    return _download("verdicts.csv", search_log(request.GET.get("q", "").strip()), columns)


def _named(*fields: str) -> dict[str, str]:
    return {field: field for field in fields}


def _download(name: str, entries: QuerySet[Any], columns: dict[str, str]) -> HttpResponse:
    def rows() -> Iterator[list[str | float]]:
        for time, *values in entries.values_list("created_at", *columns.values()).iterator():
            yield [time.astimezone(UTC).isoformat(timespec="seconds"), *map(_cell, values)]

    return csv_download(name, chain([["time", *columns]], rows()))


def _cell(value: str | float | list[str] | None) -> str | float:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return " ".join(value) if isinstance(value, list) else "" if value is None else value
