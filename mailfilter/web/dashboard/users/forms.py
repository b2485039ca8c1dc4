"""What staff type about a user. Full-width letters and digits are read as plain ones."""

import re
import unicodedata
from typing import Any

from django import forms
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.utils.translation import gettext_lazy as _

from mailfilter.mail.limits import MEGABYTE
from mailfilter.triage.accounts.user_sheet import split_addresses

_GROUPED = re.compile(r"\d{1,3}(,\d{3})+(\.\d*)?")


class NewUserForm(forms.Form):
    name = UsernameField(
        label=_("New user’s name"),
        max_length=150,
        validators=[UnicodeUsernameValidator()],
        widget=forms.TextInput(attrs={"autocomplete": "off"}),
    )
    role = forms.ChoiceField(
        label=_("Role"), choices=[("user", _("User")), ("staff", _("Staff"))], required=False
    )
    invite_at = forms.CharField(
        label=_("Address to invite by mail (optional)"),
        required=False,
        max_length=254,
        widget=forms.EmailInput(attrs={"autocomplete": "off"}),
    )

    def clean_invite_at(self) -> str:
        return unicodedata.normalize("NFKC", self.cleaned_data["invite_at"])


class AddressesForm(forms.Form):
    addresses = forms.CharField(
        label=_("Addresses"),
        help_text=_("One a line. Mail that your mail server hands over for these goes to this user."),
        required=False,
        max_length=30_000,
        widget=forms.Textarea(attrs={"rows": 3, "spellcheck": "false", "autocapitalize": "none"}),
    )

    def clean_addresses(self) -> list[str]:
        return split_addresses(unicodedata.normalize("NFKC", self.cleaned_data["addresses"]))


class _Amount(forms.DecimalField):
    def to_python(self, value: Any) -> Any:
        text = unicodedata.normalize("NFKC", value or "").strip()
        return super().to_python(text.replace(",", "") if _GROUPED.fullmatch(text) else text)


class QuotaForm(forms.Form):
    megabytes = _Amount(
        label=_("Storage quota, in MB"),
        help_text=_("Leave it empty for no limit. Past it, new mail is refused; nothing is deleted."),
        required=False,
        min_value=0,
        max_value=10**9,
        widget=forms.TextInput(attrs={"inputmode": "decimal"}),
    )

    @property
    def quota_bytes(self) -> int | None:
        megabytes = self.cleaned_data["megabytes"]
        return None if megabytes is None else round(megabytes * MEGABYTE)


class DeletionForm(forms.Form):
    name = UsernameField(
        label=_("Type the user’s name to confirm"), widget=forms.TextInput(attrs={"autocomplete": "off"})
    )

    def __init__(self, data: Any, expected: str) -> None:
        super().__init__(data)
        self._expected = expected

    def clean_name(self) -> str:
        if self.cleaned_data["name"] != self._expected:
            raise forms.ValidationError(_("That is not this user’s name."))
        return self._expected
