"""Messages and folders that a server would not give. They are passed over, and tried again later."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from mailfilter.models import MailAccount, RemoteFolder, UnfetchedFolder, UnfetchedMessage
from mailfilter.models.unfetched import Unfetched

FIRST_PAUSE = timedelta(minutes=1)
LONGEST_PAUSE = timedelta(hours=6)
TRIED_A_ROUND = 200


def note_message(
    remote: RemoteFolder, uid: int, size: int | None, delivered_at: datetime | None, *, is_learning: bool
) -> None:
    message, _is_new = remote.unfetched_messages.get_or_create(uid=uid, defaults={"is_learning": is_learning})
    message.size, message.delivered_at = size or message.size, delivered_at or message.delivered_at
    _note_failure(message, remote.account)


def note_folder(account: MailAccount, remote: RemoteFolder | None, *, has_dropped: bool) -> None:
    """A refusal costs one command, so such a folder is asked for in every round."""
    folder, _is_new = account.unfetched_folders.get_or_create(remote_folder=remote)
    if has_dropped:
        _note_failure(folder, account)
    elif not folder.is_confirmed:
        folder.is_confirmed = True
        folder.save()


def forget_message(message: UnfetchedMessage) -> None:
    message.delete()


def forget_folder(account: MailAccount, remote: RemoteFolder | None) -> None:
    account.unfetched_folders.filter(remote_folder=remote).delete()


def paused_folders(account: MailAccount) -> set[int | None]:
    return set(account.unfetched_folders.exclude(_due(account)).values_list("remote_folder", flat=True))


def folders_with_due_messages(account: MailAccount) -> set[int]:
    return set(messages_of(account).filter(_due(account)).values_list("remote_folder", flat=True).distinct())


def due_in(remote: RemoteFolder) -> list[UnfetchedMessage]:
    return list(remote.unfetched_messages.filter(_due(remote.account)).order_by("uid")[:TRIED_A_ROUND])


def without_set_aside(remote: RemoteFolder, uids: Sequence[int]) -> list[int]:
    set_aside = set(remote.unfetched_messages.values_list("uid", flat=True))
    return [uid for uid in uids if uid not in set_aside]


def messages_of(account: MailAccount) -> QuerySet[UnfetchedMessage]:
    return UnfetchedMessage.objects.filter(remote_folder__account=account)


def folders_of(account: MailAccount) -> QuerySet[UnfetchedFolder]:
    return account.unfetched_folders.all()


def _due(account: MailAccount) -> Q:
    # Retry now, like any other change by the user, revises the account.
    return Q(retry_at__lte=timezone.now()) | Q(revision__lt=account.revision)


def _note_failure(row: Unfetched, account: MailAccount) -> None:
    """The first may be the network's fault or another message's, so it brings no pause."""
    if row.failures:
        row.retry_at = timezone.now() + min(FIRST_PAUSE * 2 ** min(row.failures - 1, 20), LONGEST_PAUSE)
        row.is_confirmed = True
    row.failures, row.revision = row.failures + 1, account.revision
    row.save()
