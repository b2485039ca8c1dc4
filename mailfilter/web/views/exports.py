"""Downloading mail as mbox."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from mailfilter.models import Folder, Place
from mailfilter.triage.transfer.exporting import export

from ..access import UserRequest, private
from ..downloads import mbox_download


@private
@require_safe
def download(request: UserRequest) -> Any:
    place, folder_id = request.GET.get("place"), request.GET.get("folder")
    if place not in (None, *Place.values):
        raise Http404
    try:
        folder = None if folder_id is None else get_object_or_404(Folder, owner=request.user, pk=folder_id)
    except ValueError:
        raise Http404 from None
    mbox = export(request.user, place, folder)
    return mbox_download(mbox, request.method)
