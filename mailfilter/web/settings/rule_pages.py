"""Adding, listing and deleting rules."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Self, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import F, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from mailfilter.models import Category, Door, Folder, Rule, RuleEffect, RuleScope
from mailfilter.models.rules import VERDICT_CHOICES
from mailfilter.triage.mailbox.rules import drop_rule, make_rule

from ..access import UserRequest, private
from ..forms import NewRuleForm, attempt, posted
from ..paging import paged
from ..responses import back
from .pages import attempt_and_go_back, show


class RuleForm(NewRuleForm):
    scope = forms.ChoiceField(label=gettext_lazy("Match by"), choices=RuleScope.choices)

    def offering(self, folders: Iterable[Folder]) -> Self:
        """One list holds every effect, with `file-ID` for each folder."""
        choices: list[tuple[str, Any]] = [*VERDICT_CHOICES, (RuleEffect.KEEP, RuleEffect.KEEP.label)]
        filing = [(f"{RuleEffect.FILE}-{folder.pk}", folder.name) for folder in folders]
        if filing:
            choices.append((str(RuleEffect.FILE.label), filing))
        choices.append((_("Put in a category"), Category.choices))
        cast(forms.ChoiceField, self.fields["effect"]).choices = choices
        self.fields["value"].label = _("Address, list, domain or words")
        return self


@private
def page(request: UserRequest) -> HttpResponse:
    form = _form(request)
    question = form.question()
    if not question and attempt(request, form, partial(_add, request.user)):
        return redirect("rules")
    rules = Rule.objects.filter(Q(owner=request.user) | Q(owner=None)).select_related("folder")
    rows = paged(request, rules.order_by(F("owner_id").asc(nulls_last=True), "-pk"))
    own_rules = [rule for rule in rows if not rule.is_site]
    site_rules = [rule for rule in rows if rule.is_site]
    return show(
        request, "rules", form=form, question=question, page=rows, own_rules=own_rules, site_rules=site_rules
    )


@private
@require_POST
def add(request: UserRequest) -> HttpResponse:
    form = _form(request)
    if form.question():
        return page(request)
    return attempt_and_go_back(request, form, partial(_add, request.user))


@private
@require_POST
def delete(request: UserRequest, rule_id: int) -> HttpResponse:
    rule = get_object_or_404(request.user.rules, pk=rule_id)
    drop_rule(rule, Door.WEB)
    messages.success(request, _("Deleted the rule for %(sender)s.") % {"sender": rule.value})
    return back(request)


def _form(request: UserRequest) -> RuleForm:
    return RuleForm(posted(request)).offering(request.user.folders.order_by("name"))


def _add(owner: User, effect: str, scope: str, value: str) -> str:
    effect, _dash, folder_id = effect.partition("-")
    folder = owner.folders.filter(pk=folder_id).first() if folder_id else None
    rule = make_rule(owner, effect, scope, value, folder, Door.WEB)
    sender = {"sender": rule.value}
    if rule.scope == RuleScope.SUBJECT:
        return _("Saved the rule for subjects with “%(words)s”.") % {"words": rule.value}
    if rule.is_filing and owner.rules.filter(scope=rule.scope, value=rule.value, effect=RuleEffect.BLOCK):
        return _("Saved, but mail from %(sender)s goes to Spam until you delete its block rule.") % sender
    if folder:
        return _("Mail from %(sender)s now goes to “%(folder)s”.") % (sender | {"folder": folder.name})
    if rule.is_category:
        return _("Mail from %(sender)s now goes to %(category)s.") % (
            sender | {"category": rule.get_effect_display()}
        )
    if effect == RuleEffect.KEEP:
        return _("Mail from %(sender)s now stays in the Inbox.") % sender
    if effect == RuleEffect.ALLOW:
        return _("Mail from %(sender)s is now allowed.") % sender
    return _("Mail from %(sender)s now goes to Spam.") % sender
