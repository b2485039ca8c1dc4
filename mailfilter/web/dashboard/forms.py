"""Which mail the overview counts."""

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from mailfilter.triage.operations.statistics import Statistics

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
