"""Creating, renaming and deleting folders."""

from functools import partial

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from mailfilter.models import Folder
from mailfilter.triage.mailbox.folders import create_folder, delete_folder, rename_folder

from ..access import UserRequest, private
from ..forms import attempt, posted
from .pages import attempt_and_go_back, show


class FolderForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Folder name"),
        widget=forms.TextInput({"autocomplete": "off"}),
        error_messages={"required": gettext_lazy("Give the folder a name.")},
    )


@private
def page(request: UserRequest) -> HttpResponse:
    form = FolderForm(posted(request))
    if attempt(request, form, partial(_create, request.user)):
        return redirect("folders")
    folders = request.user.folders.annotate(size=Count("messages")).order_by("name")
    return show(request, "folders", form=form, folders=folders)


@private
@require_POST
def create(request: UserRequest) -> HttpResponse:
    return attempt_and_go_back(request, FolderForm(request.POST), partial(_create, request.user))


@private
def rename(request: UserRequest, folder_id: int) -> HttpResponse:
    folder = get_object_or_404(request.user.folders, pk=folder_id)
    form = FolderForm(posted(request), initial={"name": folder.name})
    if attempt(request, form, partial(_rename, folder)):
        return redirect("folders")
    return show(request, "rename_folder", form=form, folder=folder)


@private
def delete(request: UserRequest, folder_id: int) -> HttpResponse:
    folder = get_object_or_404(request.user.folders, pk=folder_id)
    if request.method != "POST":
        return show(
            request, "delete_folder", folder=folder, size=folder.messages.count(), rules=folder.rules.count()
        )
    if delete_folder(folder):
        text = _("Deleted the folder “%(name)s”.")
    else:
        text = _("The folder “%(name)s” will go once its mail has been moved. You can leave this page.")
    messages.success(request, text % {"name": folder.name})
    return redirect("folders")


def _create(owner: User, name: str) -> str:
    return _("Created the folder “%(name)s”.") % {"name": create_folder(owner, name).name}


def _rename(folder: Folder, name: str) -> str:
    rename_folder(folder, name)
    return _("Renamed the folder to “%(name)s”.") % {"name": folder.name}
