"""The verdict log, searched by sender, recipient or Message-ID."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from mailfilter.models import RuleEffect
from mailfilter.senders.findings import PREFIX
from mailfilter.triage.classifier.sentences import title_of
from mailfilter.triage.mailbox.verdict_log import KEPT, search_log

from .access import StaffRequest, staff_only

ROWS_A_PAGE = 50


@staff_only
@require_safe
def page(request: StaffRequest) -> HttpResponse:
    search = request.GET.get("q", "").strip()
    entries = Paginator(search_log(search), ROWS_A_PAGE).get_page(request.GET.get("page"))
    rows = [
        (
            one,
            [title_of(PREFIX + name) for name in one.checks],
            one.rule and RuleEffect(one.rule["effect"]).label,
        )
        for one in entries
    ]
    context = {"section": "dashboard", "search": search, "page": entries, "rows": rows, "days": KEPT.days}
    return render(request, "dashboard/verdicts.html", context)
