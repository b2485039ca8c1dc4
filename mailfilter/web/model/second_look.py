"""Labels that the rest of the model disputes, to change or to keep."""

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from mailfilter.models import Door, Label, Message
from mailfilter.triage.classifier import second_look
from mailfilter.triage.mailbox import correcting

from ..access import UserRequest, owned, private
from ..announcements import announce, tell

_KEPT_KEY = "kept_label"


@private
@require_safe
def page(request: UserRequest) -> HttpResponse:
    context = {
        "section": "model",
        "look": second_look.second_look(request.user),
        "most_checked": second_look.MOST_CHECKED,
        "kept_id": request.session.pop(_KEPT_KEY, None),
    }
    return render(request, "model/second_look.html", context)


@private
@require_POST
def change(request: UserRequest, message_id: int) -> HttpResponse:
    message = owned(request, Message, message_id)
    if action := correcting.label(request.user, [message.pk], _label(request), Door.WEB):
        announce(request, action)
    return redirect("second-look")


@private
@require_POST
def keep(request: UserRequest, message_id: int) -> HttpResponse:
    if second_look.keep_label(owned(request, Message, message_id), _label(request), Door.WEB):
        request.session[_KEPT_KEY] = message_id
    else:
        tell(request, _("That label has been changed in the meantime."))
    return redirect("second-look")


@private
@require_POST
def undo_keeping(request: UserRequest, message_id: int) -> HttpResponse:
    if second_look.undo_keeping(owned(request, Message, message_id)):
        tell(request, _("Undone."))
    else:
        tell(request, _("That label has been changed in the meantime."))
    return redirect("second-look")


def _label(request: UserRequest) -> str:
    label = request.POST.get("label", "")
    if label not in Label.values:
        raise BadRequest("The label must be spam or ham.")
    return label
