"""How far the reading of a server's folders has come, so that a sync that is cut off resumes there."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F

from mailfilter.models import Door, MailAccount, RemoteFolder
from mailfilter.models.mail_accounts import Absence

from ..mailbox.receiving import receive_all
from . import mirroring
from .copies import FetchedMessage


@transaction.atomic
def start_numbering(remote: RemoteFolder, uid_validity: int, newest_uid: int, *, has_synced: bool) -> None:
    """A new UIDVALIDITY voids the stored UIDs, and the copies are then found again by their content."""
    # A folder made since the first sync holds only mail that was put there since.
    is_first_sync = remote.uid_validity is None and (remote.needs_learning or not has_synced)
    remote.last_uid = newest_uid if is_first_sync else 0
    remote.renumbered_through = newest_uid
    remote.uid_validity = uid_validity
    remote.copies.filter(has_arrived=True).delete()
    numbered = remote.copies.exclude(uid=None, marked_uid=None)
    numbered.update(uid=None, marked_uid=None, moving_to=None, absence=Absence.RENUMBERED)
    remote.unfetched_messages.all().delete()
    remote.save(update_fields=["uid_validity", "last_uid", "renumbered_through"])


def start_learning(remote: RemoteFolder, total: int) -> None:
    remote.learning_total, remote.learning_done = total, 0
    remote.save(update_fields=["learning_total", "learning_done"])


def note_left_to_learn(remote: RemoteFolder, left: int) -> None:
    remote.learning_done = remote.learning_total - left
    remote.save(update_fields=["learning_done"])


def end_learning(remote: RemoteFolder) -> None:
    remote.needs_learning = False
    remote.save(update_fields=["needs_learning"])


def start_sent_before(remote: RemoteFolder, uids: Sequence[int]) -> None:
    """Pass over sent mail that is older than these. From there on, old and new mail are read alike."""
    if uids:
        remote.last_uid = min(uids) - 1
    remote.needs_learning = False
    remote.save(update_fields=["last_uid", "needs_learning"])


def put_off_sent(remote: RemoteFolder) -> None:
    """It cannot be read. With no numbering, it is begun afresh once it can."""
    remote.needs_learning, remote.uid_validity = False, None
    remote.save(update_fields=["needs_learning", "uid_validity"])


@transaction.atomic
def take_sent(remote: RemoteFolder, fetched_messages: Sequence[FetchedMessage], through_uid: int) -> None:
    """No copies are recorded, so nothing in Sent is ever moved or marked."""
    if fetched_messages:
        receive_all(remote.account.owner, [one.arrival_in(remote) for one in fetched_messages], Door.IMAP)
    advance(remote, through_uid)


@transaction.atomic
def take_arrival(remote: RemoteFolder, fetched: FetchedMessage) -> None:
    """In one transaction, so that no message is observed twice or passed over."""
    mirroring.observe(remote, fetched)
    advance(remote, fetched.uid)


def advance(remote: RemoteFolder, uid: int) -> None:
    """Never back, as a message that is tried again lies behind."""
    if uid > remote.last_uid:
        remote.last_uid = uid
        remote.save(update_fields=["last_uid"])


def note_skipped(account: MailAccount, number: int) -> None:
    MailAccount.objects.filter(pk=account.pk).update(skipped=F("skipped") + number)
