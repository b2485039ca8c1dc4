"""Reading a server's Sent folder. No copies are recorded, so nothing there is ever moved or marked."""

from collections.abc import Sequence

from django.db import transaction

from mailfilter.models import Door, RemoteFolder

from ..mailbox.receiving import receive_all
from . import progress
from .copies import FetchedMessage


def start_before(remote: RemoteFolder, uids: Sequence[int]) -> None:
    """Pass over what is older than these. From there on, old and new mail are read alike."""
    if uids:
        remote.last_uid = min(uids) - 1
    remote.needs_learning = False
    remote.save(update_fields=["last_uid", "needs_learning"])


def put_off(remote: RemoteFolder) -> None:
    """It cannot be read. With no numbering, it is begun afresh once it can."""
    remote.needs_learning, remote.uid_validity = False, None
    remote.save(update_fields=["needs_learning", "uid_validity"])


@transaction.atomic
def take_sent(remote: RemoteFolder, fetched_messages: Sequence[FetchedMessage], through_uid: int) -> None:
    if fetched_messages:
        receive_all(remote.account.owner, [one.arrival_in(remote) for one in fetched_messages], Door.IMAP)
    progress.advance(remote, through_uid)
