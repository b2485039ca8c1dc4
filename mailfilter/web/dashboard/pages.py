"""What the dashboard's pages share."""

from django.http import HttpResponse
from django.shortcuts import render

from .access import StaffRequest


def show(request: StaffRequest, template: str, **context: object) -> HttpResponse:
    return render(request, f"dashboard/{template}.html", {"section": "dashboard", **context})
