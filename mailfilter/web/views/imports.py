"""Uploading mail, and following the worker as it imports."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from mailfilter.models import Door, MailImport
from mailfilter.triage.samples import has_samples
from mailfilter.triage.uploads import upload

from ..access import UserRequest, owned, private
from ..forms import BY_FOLDER, UploadForm

RECENT_IMPORTS = 10


@private
def upload_page(request: UserRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        files = [(file.name, file) for file in form.cleaned_data["mail"]]
        label = form.cleaned_data["label"]
        by_folder = label == BY_FOLDER
        mail_import = upload(request.user, files, label="" if by_folder else label, label_by_folder=by_folder)
        return redirect("import", mail_import.pk)
    imports = MailImport.objects.filter(owner=request.user, door=Door.IMPORT).order_by("-pk")
    context = {
        "section": "upload",
        "form": form,
        "imports": imports[:RECENT_IMPORTS],
        "has_samples": has_samples(request.user),
    }
    return render(request, "imports/upload.html", context)


@private
@require_safe
def import_page(request: UserRequest, import_id: int) -> HttpResponse:
    context = {"section": "upload", "mail_import": owned(request, MailImport, import_id)}
    return render(request, "imports/import.html", context)
