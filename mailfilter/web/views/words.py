"""From a word to the labels that taught it, and taking one of those back."""

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from mailfilter.models import ClassifierKind, Door, Lesson, Message
from mailfilter.triage.classifier.status import model_status
from mailfilter.triage.mailbox import undoing

from ..access import UserRequest, owned, private
from ..announcements import WayBack, announce, tell
from ..explanation.inquiry import take_inquiry
from ..explanation.reasons import word_panel
from ..explanation.words import trace_word
from ..responses import back


@private
@require_safe
def word_page(request: UserRequest) -> HttpResponse:
    kind = request.GET.get("kind") or ClassifierKind.SPAM
    if kind not in ClassifierKind.values:
        raise BadRequest("The kind must be spam or folder.")
    is_learning = bool(model_status(request.user).pending_feedback)
    word = trace_word(request.user, request.GET.get("token", ""), kind, request.GET.get("lessons"))
    return render(request, "explanation/word_page.html", {"word": word, "is_learning": is_learning})


@private
@require_safe
def beside_message(request: UserRequest, message_id: int) -> HttpResponse:
    """The panel alone, so that opening a word leaves the message as it stands."""
    message = owned(request, Message, message_id)
    context = {"message": message} | word_panel(request.user, take_inquiry(request), message)
    return render(request, "explanation/word_panel.html", context)


@private
@require_POST
def withdraw(request: UserRequest, lesson_id: int) -> HttpResponse:
    lesson = get_object_or_404(Lesson, classifier__owner=request.user, pk=lesson_id)
    was = lesson.message
    action = undoing.undo_lesson(lesson, Door.WEB)
    now = Message.objects.filter(pk=was.pk).first() if was else None
    if action:
        announce(request, action)
    elif was and now and (now.place, now.folder_id) != (was.place, was.folder_id):
        where = _("Now in %(places)s.") % {"places": now.folder or now.get_place_display()}
        command = f"folder-{was.folder_id}" if was.folder_id else was.place
        tell(request, f"{_('Undone.')} {where}", WayBack(was.pk, command))
    else:
        tell(request, _("Undone."))
    return back(request)
