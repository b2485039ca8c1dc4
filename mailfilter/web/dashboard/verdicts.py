"""The verdict log, searched by sender, recipient or Message-ID."""

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from mailfilter.models import RuleEffect
from mailfilter.senders.findings import PREFIX
from mailfilter.triage.classifier.sentences import title_of
from mailfilter.triage.mailbox.verdict_log import KEPT, search_log

from ..paging import paged
from .pages import StaffRequest, show, staff_only


@staff_only
@require_safe
def page(request: StaffRequest) -> HttpResponse:
    search = request.GET.get("q", "").strip()
    entries = paged(request, search_log(search))
    rows = [
        (
            one,
            [title_of(PREFIX + name) for name in one.checks],
            one.rule and RuleEffect(one.rule["effect"]).label,
        )
        for one in entries
    ]
    return show(request, "verdicts", search=search, page=entries, rows=rows, days=KEPT.days)
