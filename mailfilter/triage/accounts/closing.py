"""Deleting an account with all its data, a little at a time."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter import models

from ..classifier.shared.outbox import note_everything
from ..classifier.shared.publishing import sharing
from ..core import jobs
from ..core.batches import by_size, deleting_rows
from ..core.errors import Refused
from ..mailbox.deleting import BYTES_AT_ONCE

ROWS_AT_ONCE = 500
COUNTS_AT_ONCE = 10_000
CHUNKS_AT_ONCE = 10
FEW_MESSAGES = 200
"""An account with no more is deleted at once."""


def delete_account(user: User) -> None:
    """Call it outside a transaction. If it is cut short, the worker does the rest."""
    _begin(user)
    jobs.run(DELETION, user.pk)


def request_deletion(user: User) -> bool:
    """The account is shut at once. Returns False if deleting its data is left to the worker."""
    lessons = models.Lesson.objects.filter(classifier__owner=user)
    if max(user.messages.count(), lessons.count()) <= FEW_MESSAGES:
        delete_account(user)
        return not User.objects.filter(pk=user.pk).exists()
    _begin(user)
    jobs.call(DELETION, user.pk)
    return False


@transaction.atomic
def _begin(user: User) -> None:
    deactivate(user)
    models.Profile.objects.filter(user=user).update(deletion_began_at=timezone.now())
    note_everything(user.pk)


def _deleting(user_id: int) -> jobs.Steps:
    yield from sharing(user_id)
    for rows in (
        models.PendingBatch.objects.filter(owner=user_id),
        models.RemoteCopy.objects.filter(remote_folder__account__owner=user_id),
        models.MailAccount.objects.filter(owner=user_id),
        models.Feedback.objects.filter(classifier__owner=user_id),
        models.Step.objects.filter(action__owner=user_id),
        models.Action.objects.filter(owner=user_id),
        models.Lesson.objects.filter(classifier__owner=user_id),
        models.TrainingRun.objects.filter(classifier__owner=user_id),
        models.Tombstone.objects.filter(owner=user_id),
        models.Tally.objects.filter(owner=user_id),
        models.LoggedVerdict.objects.filter(owner=user_id),
        models.SignIn.objects.filter(user=user_id),
        models.Source.objects.filter(owner=user_id),
        models.DigestAlias.objects.filter(owner=user_id),
    ):
        yield from deleting_rows(rows, ROWS_AT_ONCE)
    yield from deleting_rows(models.UploadChunk.objects.filter(mail_import__owner=user_id), CHUNKS_AT_ONCE)
    for classifier in models.Classifier.objects.filter(owner=user_id):
        yield from _delete_counts(classifier.token_counts.all())
    yield from _delete_mail(user_id)
    User.objects.filter(pk=user_id).delete()


def _begun() -> QuerySet[models.Profile]:
    return models.Profile.objects.exclude(deletion_began_at=None)


DELETION = jobs.Job("delete_account", _begun, _deleting, owner_field="user_id")


@transaction.atomic
def deactivate(user: User) -> None:
    """Shut every door to the user, unless that would leave the site with no superuser."""
    superusers = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    # Locked, or two superusers could disable each other at the same moment.
    if list(superusers.select_for_update(no_key=True).values_list("pk", flat=True)) == [user.pk]:
        raise Refused(_("This is the last superuser. Make another first."))
    User.objects.filter(pk=user.pk).update(is_active=False)
    user.is_active = False


def _delete_counts(counts: QuerySet[models.TokenCount]) -> jobs.Steps:
    tokens = counts.order_by("token").values_list("token", flat=True)
    while last := list(tokens[COUNTS_AT_ONCE : COUNTS_AT_ONCE + 1]):
        counts.filter(token__lte=last[0]).delete()
        yield


def _delete_mail(user_id: int) -> jobs.Steps:
    messages = models.Message.objects.filter(owner=user_id)
    for ids in by_size(list(messages.values_list("pk", "size")), ROWS_AT_ONCE, BYTES_AT_ONCE):
        models.Message.objects.filter(pk__in=ids).delete()
        yield
