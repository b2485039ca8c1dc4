"""The words that count for nothing in a user's verdicts."""

from functools import partial

from django import forms
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from mailfilter.models import Door
from mailfilter.triage.classifier.breakdown.naming import show_token
from mailfilter.triage.classifier.tracing import ignored_tokens
from mailfilter.triage.mailbox.marking import ignore_word

from ..access import UserRequest, private
from ..paging import paged
from .pages import attempt_and_go_back, show


class IgnoreForm(forms.Form):
    token = forms.CharField(strip=False)
    ignored = forms.TypedChoiceField(choices=[("1", "1"), ("0", "0")], coerce=lambda digit: digit == "1")


@private
@require_safe
def page(request: UserRequest) -> HttpResponse:
    tokens = paged(request, ignored_tokens(request.user))
    return show(request, "ignored_words", page=tokens, words=[(one, show_token(one)) for one in tokens])


@private
@require_POST
def ignore(request: UserRequest) -> HttpResponse:
    return attempt_and_go_back(request, IgnoreForm(request.POST), partial(_set, request.user))


def _set(owner: User, token: str, ignored: bool) -> str:
    ignore_word(owner, token, ignored, Door.WEB)
    notice = _("“%(word)s” is now ignored.") if ignored else _("“%(word)s” counts again.")
    return notice % {"word": show_token(token).word}
