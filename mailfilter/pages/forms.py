"""From a posted form to a use case, and from its refusal back to the form."""

from collections.abc import Callable
from itertools import chain

from django import forms
from django.contrib import messages
from django.http import HttpRequest, QueryDict

from mailfilter.triage.core.errors import Refused

Change = Callable[..., str]
"""Takes a form's fields by name, calls a use case, and returns the notice that says what was done."""


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def attempt(request: HttpRequest, form: forms.Form, change: Change) -> bool:
    """A refusal becomes an error of the form, which keeps what was typed."""
    if form.is_valid():
        try:
            messages.success(request, change(**form.cleaned_data))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return form.is_valid()


def errors_of(form: forms.Form) -> str:
    return " ".join(map(str, chain.from_iterable(form.errors.values())))
