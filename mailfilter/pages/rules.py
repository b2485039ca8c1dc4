"""The form for a new rule, a user's or the site's."""

from django import forms
from django.utils.translation import gettext_lazy as _

from mailfilter.models import RuleEffect, RuleScope
from mailfilter.models.rules import VERDICT_CHOICES
from mailfilter.triage.mailbox.rule_questions import Question, question_about


class NewRuleForm(forms.Form):
    effect = forms.ChoiceField(label=_("Rule"), choices=VERDICT_CHOICES, initial=RuleEffect.BLOCK)
    scope = forms.ChoiceField(label=_("Match by"), choices=RuleScope.choices)
    value = forms.CharField(
        label=_("Address, list or domain"),
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}),
        error_messages={"required": _("Give an address, a list or a domain.")},
    )

    def question(self) -> Question | None:
        """What to ask before the rule is made, unless that has been answered."""
        if not self.is_valid() or "confirmed" in self.data:
            return None
        return question_about(self.cleaned_data["scope"], self.cleaned_data["value"])
