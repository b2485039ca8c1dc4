"""A mail account's own page: how its syncing goes, and what it would have moved."""

from hashlib import sha256
from typing import Any

from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from mailfilter.models import Place
from mailfilter.triage.sync import unfetched
from mailfilter.triage.sync.copies import place_here
from mailfilter.triage.sync.outgoing import pending_moves
from mailfilter.triage.sync.remote_folders import current_roles, lost_pairings

from ..access import UserRequest, private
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


def _state(request: UserRequest, account_id: int) -> dict[str, Any]:
    account = get_object_or_404(request.user.mail_accounts, pk=account_id)
    learning = account.remote_folders.filter(needs_learning=True, unfetched=None).aggregate(
        folders=Count("pk"), done=Sum("learning_done"), total=Sum("learning_total")
    )
    held_back = pending_moves(account).order_by("-message__received_at", "-pk")
    held_page = paged(request, [] if account.is_moving else held_back)
    moves = [(copy, copy.message.folder or Place(place_here(copy.message)[0]).label) for copy in held_page]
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
        [(copy.pk, str(target)) for copy, target in moves],
    )
    return {
        "account": account,
        "advice": account.failure and advice_on(account.failure, account.alert),
        "learning": learning,
        "unfetched": passed_over,
        "page": held_page,
        "moves": moves,
        "roles": roles,
        "roles_form": account.awaits_roles and RolesForm(account),
        "lost_pairings": lost,
        "state_stamp": sha256(repr(shown).encode()).hexdigest()[:16],
    }
