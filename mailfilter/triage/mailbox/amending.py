"""Several changes to one message, of which all are made or none."""

from django.contrib.auth.models import User
from django.db import transaction

from mailfilter.models import Folder

from .correcting import mark_read, move


@transaction.atomic
def amend_message(
    owner: User, message_id: int, door: str, *, target: str | Folder | None, is_read: bool | None
) -> None:
    """None leaves that part as it is."""
    if target is not None:
        move(owner, [message_id], target, door)
    if is_read is not None:
        mark_read(owner, [message_id], is_read)
