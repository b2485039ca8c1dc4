"""The dashboard's first page."""

from django.http import HttpResponse
from django.shortcuts import render

from .access import StaffRequest, staff_only


@staff_only
def overview(request: StaffRequest) -> HttpResponse:
    return render(request, "dashboard/layout.html", {"section": "dashboard"})
