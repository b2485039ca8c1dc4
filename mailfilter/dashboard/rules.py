"""Listing, adding and deleting the rules of the whole site."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from mailfilter.models import Rule, RuleEffect, RuleScope
from mailfilter.models.rules import VERDICT_CHOICES
from mailfilter.triage.accounts.site_rules import add_site_rule, delete_site_rule
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.rule_questions import question_about

from .access import StaffRequest, staff_only

ROWS_A_PAGE = 50


class SiteRuleForm(forms.Form):
    effect = forms.ChoiceField(label=gettext_lazy("Rule"), choices=VERDICT_CHOICES, initial=RuleEffect.BLOCK)
    scope = forms.ChoiceField(label=gettext_lazy("Match by"), choices=RuleScope.choices)
    value = forms.CharField(
        label=gettext_lazy("Address, list or domain"),
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}),
        error_messages={"required": gettext_lazy("Give an address, a list or a domain.")},
    )


@staff_only
def rule_list(request: StaffRequest) -> HttpResponse:
    form = SiteRuleForm(request.POST if request.method == "POST" else None)
    question = None
    if form.is_valid() and "confirmed" not in request.POST:
        question = question_about(form.cleaned_data["scope"], form.cleaned_data["value"])
    if form.is_valid() and not question:
        try:
            rule = add_site_rule(request.user, **form.cleaned_data)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Saved the site’s rule for %(sender)s.") % {"sender": rule.value})
            return redirect("dashboard-rules")
    rules = Rule.objects.filter(owner=None).order_by("-created_at", "-pk")
    page = Paginator(rules, ROWS_A_PAGE).get_page(request.GET.get("page"))
    context = {"section": "dashboard", "form": form, "question": question, "page": page}
    return render(request, "dashboard/rules.html", context)


@staff_only
@require_POST
def delete(request: StaffRequest, rule_id: int) -> HttpResponse:
    rule = get_object_or_404(Rule, owner=None, pk=rule_id)
    delete_site_rule(request.user, rule)
    messages.success(request, _("Deleted the rule for %(sender)s.") % {"sender": rule.value})
    return redirect("dashboard-rules")
