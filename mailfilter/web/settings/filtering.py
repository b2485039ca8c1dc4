"""The spam threshold, filing when sure, and how long Spam and Trash are kept."""

from dataclasses import asdict, replace
from functools import partial

from django import forms
from django.contrib.auth.models import User
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import get_language, gettext_lazy, ngettext
from django.utils.translation import gettext as _

from mailfilter import policy
from mailfilter.models import DigestPeriod
from mailfilter.triage.accounts import digests
from mailfilter.triage.accounts.preferences import (
    Preferences,
    preferences_of,
    set_preferences,
    threshold_effects,
)
from mailfilter.triage.accounts.site_mail import address_of, can_send

from ..access import UserRequest, private
from ..forms import attempt, posted
from .pages import show

_DAYS = (7, 14, 30, 90, 365)
_CAUTION = (
    gettext_lazy("Eager"),
    gettext_lazy("Balanced"),
    gettext_lazy("Cautious"),
    gettext_lazy("Very cautious"),
)
_THRESHOLD_NAMES = dict(zip(policy.SPAM_THRESHOLD_CHOICES, _CAUTION, strict=True))


class PreferencesForm(forms.Form):
    """The API allows other values than these, so the present one is always among the choices."""

    files_when_sure = forms.BooleanField(required=False)
    shows_tabs = forms.BooleanField(required=False)
    uses_starter = forms.BooleanField(required=False)
    digest = forms.ChoiceField(
        label=gettext_lazy("Send me a digest"), choices=DigestPeriod.choices, required=False
    )

    def __init__(self, data: QueryDict | None, present: Preferences) -> None:
        super().__init__(data, initial=asdict(present))
        self.thresholds = sorted({*_THRESHOLD_NAMES, present.spam_threshold})
        self.fields["spam_threshold"] = forms.TypedChoiceField(
            coerce=float,
            widget=forms.RadioSelect,
            choices=[(one, _THRESHOLD_NAMES.get(one, _("Your own"))) for one in self.thresholds],
        )
        self.fields["keep_spam_days"] = _days_field(_("Keep Spam"), present.keep_spam_days)
        self.fields["keep_trash_days"] = _days_field(_("Keep Trash"), present.keep_trash_days)


@private
def page(request: UserRequest) -> HttpResponse:
    form = PreferencesForm(posted(request), preferences_of(request.user))
    if attempt(request, form, partial(_save, request.user)):
        return redirect("settings")
    effects = threshold_effects(request.user, form.thresholds)
    return show(
        request,
        "filtering",
        form=form,
        choices=list(zip(form["spam_threshold"], effects, strict=True)),
        labelled=effects[0],
        default_threshold=policy.SPAM_THRESHOLD,
        can_send=can_send(),
        is_digest_given_up=digests.given_up().filter(user=request.user).exists(),
        digest_address=address_of(request.user) if can_send() else "",
        labels_needed=policy.FOLDER_LABELS_NEEDED,
    )


def _save(
    owner: User,
    spam_threshold: float,
    files_when_sure: bool,
    keep_spam_days: int | None,
    keep_trash_days: int | None,
    digest: str,
    uses_starter: bool,
    shows_tabs: bool,
) -> str:
    chosen = Preferences(spam_threshold, files_when_sure, keep_spam_days, keep_trash_days)
    set_preferences(
        owner,
        replace(
            chosen,
            digest=digest or None,
            language=get_language(),
            uses_starter=uses_starter,
            shows_tabs=shows_tabs,
        ),
    )
    return _("Settings saved.")


def _days_field(label: str, present: int | None) -> forms.TypedChoiceField:
    periods = [
        (str(days), ngettext("For %(days)s day", "For %(days)s days", days) % {"days": days})
        for days in sorted({*_DAYS, present} if present else _DAYS)
    ]
    return forms.TypedChoiceField(
        label=label, coerce=int, empty_value=None, required=False, choices=[*periods, ("", _("For ever"))]
    )
