"""The forms that several pages share, and the way from a posted form to a use case and back."""

from collections.abc import Callable
from itertools import chain
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, QueryDict
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext_lazy as _

from mailfilter.models import Label, RuleEffect, RuleScope
from mailfilter.models.rules import VERDICT_CHOICES
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.mailbox.rule_questions import Question, question_about

BY_FOLDER = "by-folder"


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class UploadForm(forms.Form):
    # An empty file is let through, so that the summary names it and the rest are imported.
    mail = ManyFilesField(
        label=_("Mail files"),
        help_text=_(
            "Single messages (.eml), mailboxes (mbox), or a zip. "
            "For a whole folder, such as Apple Mail's .mbox or a Maildir, zip it first and choose the zip."
        ),
        allow_empty_file=True,
        error_messages={"required": _("Choose at least one file.")},
    )
    label = forms.ChoiceField(
        label=_("What is in them?"),
        required=False,
        initial="",
        widget=forms.RadioSelect,
        choices=[
            ("", _("A mixture: let the filter judge")),
            (Label.HAM.value, _("Only good mail: learn it as not spam")),
            (Label.SPAM.value, _("Only spam: learn it as spam")),
            (BY_FOLDER, _("Sorted mail: learn from the folders that it was in")),
        ],
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The server cuts an oversized request short, so the page checks before it sends.
        self.fields["mail"].widget.attrs |= {
            "data-max-bytes": settings.MAX_UPLOAD_BYTES,
            "data-too-large": _too_large(),
            "data-max-files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
            "data-too-many": _("One upload can hold up to %(number)s files. Zip them, and choose the zip.")
            % {"number": settings.DATA_UPLOAD_MAX_NUMBER_FILES},
        }

    def clean_mail(self) -> "list[UploadedFile[bytes]]":
        files: list[UploadedFile[bytes]] = self.cleaned_data["mail"]
        if sum(file.size or 0 for file in files) > settings.MAX_UPLOAD_BYTES:
            raise forms.ValidationError(_too_large())
        return files


def _too_large() -> str:
    return _(
        "One upload can hold up to %(size)s. Zip the mail, send it in parts, or use the import_mail command."
    ) % {"size": filesizeformat(settings.MAX_UPLOAD_BYTES)}


Change = Callable[..., str]
"""Takes a form's fields by name, calls a use case, and returns the notice that says what was done."""


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def attempt(request: HttpRequest, form: forms.Form, change: Change) -> bool:
    """A refusal becomes an error of the form, which keeps what was typed."""
    if form.is_valid():
        try:
            messages.success(request, change(**form.cleaned_data))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return form.is_valid()


def errors_of(form: forms.Form) -> str:
    return " ".join(map(str, chain.from_iterable(form.errors.values())))


class NewRuleForm(forms.Form):
    effect = forms.ChoiceField(label=_("Rule"), choices=VERDICT_CHOICES, initial=RuleEffect.BLOCK)
    scope = forms.ChoiceField(
        label=_("Match by"), choices=[one for one in RuleScope.choices if one[0] != RuleScope.SUBJECT]
    )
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
