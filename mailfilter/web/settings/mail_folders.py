"""The folders on a mail account's server: their roles, and pairing them with the user's own."""

from functools import partial

from django import forms
from django.contrib.auth.models import User
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from mailfilter.imap.folders import Role
from mailfilter.models import MailAccount, RemoteFolder
from mailfilter.triage.mailbox.folders import create_folder, find_folder
from mailfilter.triage.sync import remote_folders

from ..access import UserRequest, private
from ..paging import paged
from .pages import attempt_and_go_back, show

SAME_NAME = "new"


class PairForm(forms.Form):
    def __init__(self, request: UserRequest) -> None:
        super().__init__(request.POST)
        choices = [(SAME_NAME, SAME_NAME), *request.user.folders.values_list("pk", "name")]
        self.fields["choice"] = forms.ChoiceField(
            choices=choices,
            required=False,
            error_messages={"invalid_choice": _("That folder no longer exists.")},
        )


class RolesForm(forms.Form):
    def __init__(self, account: MailAccount, data: QueryDict | None = None) -> None:
        super().__init__(data, initial=remote_folders.current_roles(account), label_suffix="")
        names = remote_folders.candidates_for_roles(account).order_by("name").values_list("name", flat=True)
        made, unread = _("None: make one when needed"), _("None: read no sent mail")
        for role, label, none in (
            (Role.JUNK, _("Junk folder"), made),
            (Role.TRASH, _("Trash folder"), made),
            (Role.SENT, _("Sent folder"), unread),
            (Role.ARCHIVE, _("Archive folder"), made),
        ):
            self.fields[role.value] = forms.ChoiceField(
                label=label,
                choices=[("", none), *((name, name) for name in names)],
                required=False,
                error_messages={"invalid_choice": _("That folder no longer exists.")},
            )


@private
@require_safe
def page(request: UserRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(request.user.mail_accounts, pk=account_id)
    remotes = paged(request, account.remote_folders.filter(role=Role.OTHER).order_by("name"))
    return show(
        request,
        "mail_folders",
        account=account,
        page=remotes,
        folders=request.user.folders.order_by("name"),
        roles_form=RolesForm(account),
    )


@private
@require_POST
def choose_roles(request: UserRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(request.user.mail_accounts, pk=account_id)

    def choose(**names: str) -> str:
        remote_folders.choose_roles(account, names)
        return _("The folders are saved.")

    return attempt_and_go_back(request, RolesForm(account, request.POST), choose)


@private
@require_POST
def file_categories(request: UserRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(request.user.mail_accounts, pk=account_id)
    remote_folders.set_filing_categories(account, request.POST.get("categories") == "on")
    return redirect("mail-account", account_id)


@private
@require_POST
def forget_pairing(request: UserRequest, account_id: int, folder_id: int) -> HttpResponse:
    remote_folders.forget_pairing(get_object_or_404(request.user.mail_accounts, pk=account_id), folder_id)
    return redirect("mail-account", account_id)


@private
@require_POST
def pair(request: UserRequest, remote_id: int) -> HttpResponse:
    remote = get_object_or_404(RemoteFolder, pk=remote_id, account__owner=request.user, role=Role.OTHER)
    return attempt_and_go_back(request, PairForm(request), partial(_pair, request.user, remote))


def _pair(owner: User, remote: RemoteFolder, choice: str) -> str:
    if not choice:
        remote_folders.map_folder(remote, None)
        return _("“%(name)s” is not paired.") % {"name": remote.name}
    if choice == SAME_NAME:
        folder = find_folder(owner.pk, remote.name) or create_folder(owner, remote.name)
    else:
        folder = get_object_or_404(owner.folders, pk=choice)
    remote_folders.map_folder(remote, folder)
    return _("Paired “%(name)s” with your folder “%(folder)s”.") % {
        "name": remote.name,
        "folder": folder.name,
    }
