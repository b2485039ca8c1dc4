"""The dashboard's first page, and the pictures on it."""

import time
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import Http404, HttpResponse
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from mailfilter import policy
from mailfilter.triage.operations.health import recent_runs, site_health
from mailfilter.triage.operations.sharing_figures import is_worth_turning_on
from mailfilter.triage.operations.statistics import Statistics

from ..plots import svg
from .charts import PLANS, Plan
from .pages import StaffRequest, show, staff_only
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


USUAL_DAYS = 30
PERIODS = {7: _("Last 7 days"), 30: _("Last 30 days"), 90: _("Last 90 days"), 365: _("Last 365 days")}


class ScopeForm(forms.Form):
    days = forms.TypedChoiceField(label=_("Period"), choices=PERIODS, coerce=int)
    user = forms.ModelChoiceField(
        User.objects.order_by("username"), label=_("User"), required=False, empty_label=_("All users")
    )
    imports = forms.ChoiceField(
        label=_("Imported mail"), choices={"with": _("Counted"), "without": _("Left out")}
    )

    @classmethod
    def of(cls, query: dict[str, str]) -> "ScopeForm":
        return cls({"days": str(USUAL_DAYS), "imports": "with"} | query)

    def statistics(self) -> Statistics:
        """Of a valid form."""
        chosen = self.cleaned_data
        owner_id = chosen["user"].pk if chosen["user"] else None
        return Statistics(chosen["days"], owner_id, with_imports=chosen["imports"] == "with")
