"""The dashboard's first page, and the pictures on it."""

import time
from typing import Any

from django.http import Http404, HttpResponse
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from mailfilter import policy
from mailfilter.triage.operations.health import recent_runs, site_health
from mailfilter.triage.operations.sharing import is_worth_turning_on
from mailfilter.triage.operations.statistics import Statistics

from ..plots import svg
from .access import StaffRequest, staff_only
from .charts import PLANS, Plan
from .forms import ScopeForm
from .pages import show
from .problems import problems_of

# An SVG keeps its colours in style attributes.
PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


@staff_only
def overview(request: StaffRequest) -> HttpResponse:
    form = ScopeForm.of(request.GET.dict())
    health = site_health()
    context = {
        "form": form,
        "health": health,
        "problems": problems_of(health),
        "runs": recent_runs(),
        "suggests_sharing": is_worth_turning_on(),
    }
    if form.is_valid():
        statistics = form.statistics()
        query = {name: form.data.get(name, "") for name in form.fields}
        # Within one document, a browser reuses the picture that it has for an address.
        query["at"] = f"{time.time():.3f}"
        context["totals"] = _totals(statistics)
        context["charts"] = [_chart(name, plan(statistics), query) for name, plan in PLANS.items()]
    return show(request, "overview", **context)


@staff_only
def picture(request: StaffRequest, name: str) -> HttpResponse:
    form = ScopeForm.of(request.GET.dict())
    if name not in PLANS or not form.is_valid():
        raise Http404
    drawn = svg.render(PLANS[name](form.statistics()).draw)
    return HttpResponse(
        svg.darkened(drawn) if request.GET.get("theme") == "dark" else drawn,
        content_type="image/svg+xml",
        headers={"Content-Security-Policy": PICTURE_POLICY},
    )


def _totals(statistics: Statistics) -> dict[str, Any]:
    messages = statistics.by_day.total()
    return {
        "messages": messages,
        "imported": statistics.imported,
        "spam": sum(statistics.judged(policy.SPAM)),
        "unsure_share": f"{sum(statistics.judged(policy.UNSURE)) / messages:.1%}" if messages else "–",
        "good_called_spam": sum(statistics.good_called_spam),
        "spam_let_through": sum(statistics.spam_let_through),
        "labels": statistics.labelled,
    }


def _chart(name: str, plan: Plan, query: dict[str, str]) -> svg.Chart:
    address = f"{reverse('dashboard-chart', args=[name])}?{urlencode(query)}"
    return svg.Chart(
        name=name,
        title=plan.title,
        description=_("Chart: %(title)s. Its figures are in the table that follows.") % {"title": plan.title},
        light=address,
        dark=f"{address}&theme=dark",
        columns=plan.columns,
        rows=plan.rows,
        keys=plan.keys,
        note=plan.note,
    )
