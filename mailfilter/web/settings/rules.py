"""Adding, listing and deleting allow and block rules."""

from functools import partial

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import F, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from mailfilter.models import Rule, RuleEffect, RuleScope
from mailfilter.models.rules import VERDICT_CHOICES
from mailfilter.triage.mailbox.rules import add_rule, delete_rule

from ..access import UserRequest, private
from ..responses import back
from .pages import attempt, attempt_and_go_back, paged, posted, show


class RuleForm(forms.Form):
    effect = forms.ChoiceField(label=gettext_lazy("Rule"), choices=VERDICT_CHOICES, initial=RuleEffect.BLOCK)
    scope = forms.ChoiceField(label=gettext_lazy("Match by"), choices=RuleScope.choices)
    value = forms.CharField(
        label=gettext_lazy("Address, list or domain"),
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}),
        error_messages={"required": gettext_lazy("Give an address, a list or a domain.")},
    )


@private
def page(request: UserRequest) -> HttpResponse:
    form = RuleForm(posted(request))
    if attempt(request, form, partial(_add, request.user)):
        return redirect("rules")
    rules = Rule.objects.filter(Q(owner=request.user) | Q(owner=None))
    rows = paged(request, rules.order_by(F("owner_id").asc(nulls_last=True), "-pk"))
    own_rules = [rule for rule in rows if not rule.is_site]
    site_rules = [rule for rule in rows if rule.is_site]
    return show(request, "rules", form=form, page=rows, own_rules=own_rules, site_rules=site_rules)


@private
@require_POST
def add(request: UserRequest) -> HttpResponse:
    return attempt_and_go_back(request, RuleForm(request.POST), partial(_add, request.user))


@private
@require_POST
def delete(request: UserRequest, rule_id: int) -> HttpResponse:
    rule = get_object_or_404(request.user.rules, pk=rule_id)
    delete_rule(rule)
    messages.success(request, _("Deleted the rule for %(sender)s.") % {"sender": rule.value})
    return back(request)


def _add(owner: User, effect: str, scope: str, value: str) -> str:
    sender = {"sender": add_rule(owner, effect, scope, value).value}
    if effect == RuleEffect.ALLOW:
        return _("Mail from %(sender)s is now allowed.") % sender
    return _("Mail from %(sender)s now goes to Spam.") % sender
