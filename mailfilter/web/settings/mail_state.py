"""A mail account's own page: how its syncing goes, and what it would have moved."""

from functools import cache, partial
from hashlib import sha256
from typing import Any

from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from mailfilter.imap.folders import Role
from mailfilter.models import Folder, MailAccount, RemoteFolder
from mailfilter.triage.sync import incoming, unfetched
from mailfilter.triage.sync.outgoing import pending_moves
from mailfilter.triage.sync.remote_folders import current_roles, lost_pairings, name_for, role_for, target_of

from ..access import UserRequest, private
from ..announcements import announce
from ..paging import paged
from ..responses import not_yet
from .mail_failures import advice_on
from .mail_folders import RolesForm
from .pages import show

NAMED = 10
"""How many of the folders, and of the messages, that cannot be fetched are listed."""


@private
@require_safe
def page(request: UserRequest, account_id: int) -> HttpResponse:
    return show(request, "mail_account", **_state(request, account_id))


@private
@require_safe
def live(request: UserRequest, account_id: int) -> HttpResponse:
    state = _state(request, account_id)
    if request.GET.get("since") == state["state_stamp"]:
        return not_yet()
    return render(request, "settings/mail_state.html", state)


@private
@require_POST
def answer_moves(request: UserRequest, remote_id: int) -> HttpResponse:
    remote = get_object_or_404(RemoteFolder, pk=remote_id, account__owner=request.user)
    if action := incoming.answer(remote, learns="learn" in request.POST):
        announce(request, action)
    return redirect("mail-account", remote.account_id)


def _name_on_server(account: MailAccount, role: Role, folder: Folder | None) -> str:
    remote = target_of(account, role, folder)
    return remote.name if remote else name_for(role, folder)


def _state(request: UserRequest, account_id: int) -> dict[str, Any]:
    account = get_object_or_404(request.user.mail_accounts, pk=account_id)
    learning = account.remote_folders.filter(needs_learning=True, unfetched=None).aggregate(
        folders=Count("pk"), done=Sum("learning_done"), total=Sum("learning_total")
    )
    held_back = pending_moves(account).order_by("-message__received_at", "-pk")
    held_page = paged(request, [] if account.is_moving else held_back)
    name_on_server = cache(partial(_name_on_server, account))
    moves = [
        (copy, name_on_server(role_for(account, copy.message), copy.message.folder)) for copy in held_page
    ]
    waiting = incoming.waiting(account)
    roles, lost = current_roles(account), lost_pairings(account)
    folders = unfetched.folders_of(account).filter(is_confirmed=True).select_related("remote_folder")
    messages = unfetched.messages_of(account).filter(is_confirmed=True).select_related("remote_folder")
    passed_over = {
        "folders": list(folders.order_by("pk")[:NAMED]),
        "messages": list(messages.order_by("pk")[:NAMED]),
        "others": sum(max(0, rows.count() - NAMED) for rows in (folders, messages)),
    }
    shown = (
        passed_over,
        (roles, account.refused_folders, [(folder.name, name) for folder, name in lost]),
        (account.revision, account.last_synced_at, account.failure, account.retry_at, account.skipped),
        learning,
        held_page.paginator.count,
        [(copy.pk, target) for copy, target in moves],
        [(remote.name, count) for remote, count in waiting],
    )
    return {
        "account": account,
        "advice": account.failure and advice_on(account.failure, account.alert),
        "learning": learning,
        "unfetched": passed_over,
        "page": held_page,
        "moves": moves,
        "waiting": waiting,
        "roles": roles,
        "roles_form": account.awaits_roles and RolesForm(account),
        "lost_pairings": lost,
        "state_stamp": sha256(repr(shown).encode()).hexdigest()[:16],
    }
