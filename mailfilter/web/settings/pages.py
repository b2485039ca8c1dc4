"""What the settings pages share."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ..forms import Change, attempt, errors_of
from ..responses import back


def show(request: HttpRequest, template: str, **context: object) -> HttpResponse:
    return render(request, f"settings/{template}.html", {"section": "settings", **context})


def attempt_and_go_back(request: HttpRequest, form: forms.Form, change: Change) -> HttpResponse:
    """For a form on another page, where an error can only be a notice."""
    if not attempt(request, form, change):
        messages.error(request, errors_of(form))
    return back(request)
