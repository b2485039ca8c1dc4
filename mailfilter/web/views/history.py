"""What was done to the mail and the model, and starting the model again."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from mailfilter.models import MailImport
from mailfilter.triage.classifier.rebuilding import request_rebuild
from mailfilter.triage.classifier.resetting import reset_model
from mailfilter.triage.classifier.status import model_status

from ..access import UserRequest, owned, private
from ..history import described_actions, history_of
from ..paging import paged

MESSAGES_A_PAGE = 50


@private
@require_safe
def history_page(request: UserRequest) -> HttpResponse:
    status = model_status(request.user)
    history = history_of(request.user, request.GET.get("page"))
    is_importing = any(one and one.is_busy for _action, one in history.entries)
    is_busy = status.pending_feedback or status.is_rebuilding or is_importing
    context = {"section": "history", "status": status, "history": history, "is_busy": is_busy}
    return render(request, "history/history.html", context)


@private
@require_safe
def entry_page(request: UserRequest, action_id: int) -> HttpResponse:
    action = get_object_or_404(described_actions(request.user), pk=action_id)
    steps = paged(request, action.steps.select_related("message__folder").order_by("pk"), MESSAGES_A_PAGE)
    context = {"section": "history", "action": action, "steps": steps}
    return render(request, "history/entry.html", context)


@private
@require_safe
def import_page(request: UserRequest, import_id: int) -> HttpResponse:
    mail_import = owned(request, MailImport, import_id)
    imported = paged(request, mail_import.messages.order_by("-pk"), MESSAGES_A_PAGE)
    context = {"section": "history", "mail_import": mail_import, "imported": imported}
    return render(request, "history/imported.html", context)


@private
def rebuild(request: UserRequest) -> HttpResponse:
    if "confirmed" not in request.POST:
        return _ask_first(request, "history/rebuild.html")
    request_rebuild(request.user.pk)
    messages.success(request, _("The filter is learning your labels again. You can leave this page."))
    return redirect("history")


@private
def reset(request: UserRequest) -> HttpResponse:
    if "confirmed" not in request.POST:
        return _ask_first(request, "history/reset.html")
    if reset_model(request.user):
        messages.success(request, _("The filter has forgotten everything. Your mail is where it was."))
    else:
        messages.success(request, _("The filter is forgetting everything. You can leave this page."))
    return redirect("history")


def _ask_first(request: UserRequest, template: str) -> HttpResponse:
    return render(request, template, {"section": "history", "status": model_status(request.user)})
