"""Several changes to one message, of which all are made or none."""

from datetime import datetime
from typing import TypedDict, Unpack

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from mailfilter.models import Folder

from ..core.errors import Refused
from . import correcting, snoozing


class Changes(TypedDict, total=False):
    target: str | Folder
    category: str
    is_read: bool
    is_starred: bool
    snoozed_until: datetime | None


@transaction.atomic
def amend_message(owner: User, message_id: int, door: str, **changes: Unpack[Changes]) -> None:
    ids = [message_id]
    if target := changes.get("target"):
        correcting.move(owner, ids, target, door)
    if category := changes.get("category"):
        if correcting.selected(owner.pk, ids).filter(is_sent=True).exists():
            raise Refused(_("Mail that you sent has no category."))
        correcting.categorise(owner, ids, category, door)
    if "is_read" in changes:
        correcting.mark_read(owner, ids, changes["is_read"])
    if "is_starred" in changes:
        correcting.set_starred(owner.pk, ids, changes["is_starred"])
    if until := changes.get("snoozed_until"):
        snoozing.snooze(owner, ids, until, door)
    elif "snoozed_until" in changes:
        snoozing.unsnooze(owner, ids, door)
