"""Adding and updating users from a CSV file: first a preview, and then the changes."""

from typing import Any

from django import forms
from django.core import signing
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from mailfilter.triage.accounts import enrolling, site_mail
from mailfilter.triage.accounts.inviting import Inviter
from mailfilter.triage.accounts.staffing import link_days
from mailfilter.triage.accounts.user_sheet import read_sheet, text_of
from mailfilter.triage.core.errors import Refused

from ..pages import StaffRequest, show, staff_only

MOST_CHANGES = 500
"""They are made while the browser waits. The command has no such limit."""
_SALT = "user-sheet"


class SheetForm(forms.Form):
    file = forms.FileField(label=_("CSV file"))
    encoding = forms.ChoiceField(
        label=_("Saved as"),
        choices={
            "utf-8": _("CSV UTF-8, or Unicode Text"),
            "cp932": _("CSV, by Japanese Excel (Shift JIS)"),
            "cp1252": _("CSV, by Western Excel (Windows-1252)"),
        },
    )
    replaces_addresses = forms.ChoiceField(
        label=_("Addresses that a user has, and the file leaves out"),
        choices={"": _("Keep them"), "yes": _("Remove them")},
        required=False,
    )


class ApplyForm(forms.Form):
    """Carries the previewed file, so that it is stored nowhere."""

    sheet = forms.CharField()
    by_mail = forms.BooleanField(required=False)

    def clean_sheet(self) -> Any:
        try:
            return signing.loads(self.cleaned_data["sheet"], salt=_SALT)
        except signing.BadSignature:
            raise forms.ValidationError(_("Choose the file again.")) from None


@staff_only
def from_file(request: StaffRequest) -> HttpResponse:
    form = SheetForm(request.POST, request.FILES) if request.method == "POST" else SheetForm()
    confirmed = ApplyForm(request.POST)
    try:
        if confirmed.is_valid():
            text, replaces = confirmed.cleaned_data["sheet"]
            return _apply(request, text, replaces, by_mail=confirmed.cleaned_data["by_mail"])
        if form.is_valid():
            text = text_of(form.cleaned_data["file"], form.cleaned_data["encoding"])
            return _preview(request, text, bool(form.cleaned_data["replaces_addresses"]))
    except Refused as refusal:
        form.add_error(None, str(refusal))
    return show(request, "users_file", form=form)


def _preview(request: StaffRequest, text: str, replaces: bool) -> HttpResponse:
    sheet = read_sheet(text)
    plan = enrolling.plan(request.user, sheet, replaces_addresses=replaces)
    return show(
        request,
        "users_preview",
        plan=plan,
        unused_headings=sheet.unused_headings,
        sheet=signing.dumps([text, replaces], salt=_SALT, compress=True),
        offers_mail=site_mail.can_send() and any(change.is_new and change.added for change in plan.changes),
        most=MOST_CHANGES,
    )


def _apply(request: StaffRequest, text: str, replaces: bool, *, by_mail: bool) -> HttpResponse:
    plan = enrolling.plan(request.user, read_sheet(text), replaces_addresses=replaces)
    left = len(plan.changes[MOST_CHANGES:])
    inviter = Inviter(by_mail)
    bad_rows, links, changed, mailed = list(plan.bad_rows), [], 0, 0
    for outcome in enrolling.carry_out(request.user, plan, MOST_CHANGES):
        if outcome.refusal:
            bad_rows.append(enrolling.BadRow(outcome.change.line, outcome.user.username, outcome.refusal))
            continue
        changed += 1
        if outcome.key and inviter.send(outcome.user, outcome.key):
            mailed += 1
        elif outcome.key:
            links.append((outcome.user, request.build_absolute_uri(outcome.key.path)))
    context = {"changed": changed, "mailed": mailed, "left": left, "has_failed": inviter.has_failed}
    return show(request, "users_applied", bad_rows=sorted(bad_rows), links=links, days=link_days(), **context)
