from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext_lazy as _

from mailfilter.models import Label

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
