"""Listing, adding and deleting the rules of the whole site."""

from functools import partial

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from mailfilter.models import Rule
from mailfilter.triage.accounts.site_rules import add_site_rule, delete_site_rule

from ..forms import NewRuleForm, attempt, posted
from ..paging import paged
from .pages import StaffRequest, show, staff_only


@staff_only
def rule_list(request: StaffRequest) -> HttpResponse:
    form = NewRuleForm(posted(request))
    question = form.question()
    if not question and attempt(request, form, partial(_add, request.user)):
        return redirect("dashboard-rules")
    rules = Rule.objects.filter(owner=None).order_by("-created_at", "-pk")
    return show(request, "rules", form=form, question=question, page=paged(request, rules))


@staff_only
@require_POST
def delete(request: StaffRequest, rule_id: int) -> HttpResponse:
    rule = get_object_or_404(Rule, owner=None, pk=rule_id)
    delete_site_rule(request.user, rule)
    messages.success(request, _("Deleted the rule for %(sender)s.") % {"sender": rule.value})
    return redirect("dashboard-rules")


def _add(staff: User, effect: str, scope: str, value: str) -> str:
    rule = add_site_rule(staff, effect, scope, value)
    return _("Saved the site’s rule for %(sender)s.") % {"sender": rule.value}
