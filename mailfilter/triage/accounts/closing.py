"""Deleting an account with all its data, a little at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import accumulate
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter import models

from ..core.errors import Refused

CUT_SHORT_AFTER = timedelta(hours=1)
ROWS_AT_ONCE = 500
COUNTS_AT_ONCE = 10_000
BYTES_AT_ONCE = 32 * 2**20
CHUNKS_AT_ONCE = 10
_LONGEST_PAUSE = 0.1
"""In seconds. A writer that waits for SQLite tries again at least this often."""


def delete_account(user: User) -> None:
    """Call it outside a transaction. If it is cut short, `finish_deletions` does the rest."""
    with transaction.atomic():
        deactivate(user)
        models.Profile.objects.filter(user=user).update(deletion_began_at=timezone.now())
    for rows in (
        models.RemoteCopy.objects.filter(remote_folder__account__owner=user),
        models.MailAccount.objects.filter(owner=user),
        models.Feedback.objects.filter(classifier__owner=user),
        models.Step.objects.filter(action__owner=user),
        models.Action.objects.filter(owner=user),
        models.Lesson.objects.filter(classifier__owner=user),
        models.TrainingRun.objects.filter(classifier__owner=user),
        models.Tombstone.objects.filter(owner=user),
        models.Tally.objects.filter(owner=user),
    ):
        _delete_rows(rows, ROWS_AT_ONCE)
    _delete_rows(models.UploadChunk.objects.filter(mail_import__owner=user), CHUNKS_AT_ONCE)
    for classifier in models.Classifier.objects.filter(owner=user):
        _delete_counts(classifier.token_counts.all())
    _delete_mail(user)
    User.objects.filter(pk=user.pk).delete()


def finish_deletions() -> None:
    for user in User.objects.filter(profile__deletion_began_at__lt=timezone.now() - CUT_SHORT_AFTER):
        delete_account(user)


@transaction.atomic
def deactivate(user: User) -> None:
    """Shut every door to the user, unless that would leave the site with no superuser."""
    superusers = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    # Locked, or two superusers could disable each other at the same moment.
    if list(superusers.select_for_update(no_key=True).values_list("pk", flat=True)) == [user.pk]:
        raise Refused(_("This is the last superuser. Make another first."))
    User.objects.filter(pk=user.pk).update(is_active=False)
    user.is_active = False


def _delete_rows(rows: QuerySet[Any], at_once: int) -> None:
    while ids := list(rows.order_by().values_list("pk", flat=True)[:at_once]):
        with _turn():
            rows.model._default_manager.filter(pk__in=ids).delete()


def _delete_counts(counts: QuerySet[models.TokenCount]) -> None:
    tokens = counts.order_by("token").values_list("token", flat=True)
    while last := list(tokens[COUNTS_AT_ONCE : COUNTS_AT_ONCE + 1]):
        with _turn():
            counts.filter(token__lte=last[0]).delete()


def _delete_mail(user: User) -> None:
    messages = models.Message.objects.filter(owner=user)
    while batch := list(messages.values_list("pk", "size")[:ROWS_AT_ONCE]):
        fitting = sum(total <= BYTES_AT_ONCE for total in accumulate(size for _pk, size in batch))
        with _turn():
            models.Message.objects.filter(pk__in=[pk for pk, _size in batch[: fitting or 1]]).delete()


@contextmanager
def _turn() -> Iterator[None]:
    """SQLite's writers do not queue, so one that never pauses would keep the others out."""
    started = time.monotonic()
    yield
    if connection.vendor == "sqlite":
        time.sleep(min(time.monotonic() - started, _LONGEST_PAUSE))
