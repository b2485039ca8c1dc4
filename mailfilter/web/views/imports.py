"""Uploading mail, following the worker as it imports, and removing an import."""

from collections import Counter

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from mailfilter.models import Door, ImportStatus, MailImport, TakenFor
from mailfilter.triage.core.errors import Refused
from mailfilter.triage.transfer.removing import is_from_first_release, removal_of, request_removal
from mailfilter.triage.transfer.samples import has_samples
from mailfilter.triage.transfer.survey import Row
from mailfilter.triage.transfer.uploads import confirm, upload

from ..access import UserRequest, owned, private
from ..forms import BY_FOLDER, UploadForm
from ..paging import paged
from ..refusals import reason_of

IMPORTS_A_PAGE = 10


@private
def upload_page(request: UserRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else _blank_form(request)
    if form.is_valid():
        files = [(file.name, file) for file in form.cleaned_data["mail"]]
        label = form.cleaned_data["label"]
        by_folder = label == BY_FOLDER
        try:
            started = upload(
                request.user,
                files,
                label="" if by_folder else label,
                keep_folders=by_folder,
                preview=by_folder,
            )
            return redirect("import", started.pk)
        except Refused as refusal:
            form.add_error("mail", str(refusal))
    imports = MailImport.objects.filter(owner=request.user, door=Door.IMPORT).order_by("-pk")
    page = paged(request, imports, IMPORTS_A_PAGE)
    context = {
        "section": "upload",
        "form": form,
        "imports": page,
        "is_busy": any(one.is_busy for one in page),
        "has_samples": has_samples(request.user),
    }
    return render(request, "imports/upload.html", context)


@private
@require_safe
def import_page(request: UserRequest, import_id: int) -> HttpResponse:
    mail_import = owned(request, MailImport, import_id)
    if mail_import.status == ImportStatus.REMOVING:
        return redirect("upload")
    problems = [problem | {"reason": reason_of(problem)} for problem in mail_import.problems]
    is_preview = mail_import.status == ImportStatus.PREVIEW
    own = list(request.user.folders.values_list("name", flat=True)) if is_preview else None
    rows = [_shown(row, own) for row in mail_import.folders or []]
    names = Counter(row["name"] for row in rows)
    for row in rows:
        row["part"] = _part_of_folder(row["suggested"]) if names[row["name"]] > 1 else ""
    context = {"section": "upload", "mail_import": mail_import, "problems": problems, "rows": rows}
    return render(request, "imports/import.html", context)


@private
@require_POST
def start(request: UserRequest, import_id: int) -> HttpResponse:
    mail_import = owned(request, MailImport, import_id)
    changes = {
        position: choice
        for position, row in enumerate(mail_import.folders or [])
        if (choice := request.POST.get(f"row-{position}")) and choice != _shown(row, None)["choice"]
    }
    try:
        confirm(mail_import, changes)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("import", import_id)


@private
def remove(request: UserRequest, import_id: int) -> HttpResponse:
    mail_import = owned(request, MailImport, import_id)
    if request.method != "POST":
        context = {"section": "upload", "mail_import": mail_import, "removal": removal_of(mail_import)}
        context["goes_to_trash"] = is_from_first_release(mail_import)
        return render(request, "imports/remove.html", context)
    is_unstarted = mail_import.status == ImportStatus.PREVIEW
    try:
        is_gone = request_removal(mail_import)
    except Refused:
        return redirect("import", import_id)
    if is_unstarted:
        messages.success(request, _("The upload is discarded. Nothing was imported."))
    elif is_gone:
        messages.success(request, _("The import is gone, with all that it taught."))
    else:
        messages.success(request, _("The import is being removed. You can leave this page."))
    return redirect("upload")


def _shown(row: Row, own_folders: list[str] | None) -> Row:
    """With `own_folders` it can be changed."""
    options = {
        one.value: str(one.label)
        for one in TakenFor
        if one != TakenFor.FOLDER and (one != TakenFor.SAVED or one == row["suggested"])
    }
    for name in filter(None, [row["into"] or row["name"], *(own_folders or [])]):
        options[f"folder:{name}"] = _("My folder “%(name)s”") % {"name": name}
    choice = f"folder:{row['into']}" if row["into"] else row["taken_for"]
    return row | {"choice": choice, "text": options[choice], "options": own_folders is not None and options}


def _part_of_folder(suggested: str) -> str:
    """Tells apart the rows of a folder whose mail is of several kinds."""
    parts: dict[str, str] = {
        TakenFor.SENT: _("mail that you sent"),
        TakenFor.SPAM: _("marked as spam"),
        TakenFor.GOOD: _("marked as good mail"),
    }
    return parts.get(suggested, _("other mail"))


def _blank_form(request: UserRequest) -> UploadForm:
    return UploadForm(initial={"label": BY_FOLDER} if BY_FOLDER in request.GET else None)
