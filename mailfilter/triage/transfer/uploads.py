"""Imports from the browser or the API: the request stores the files, and the worker reads them."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import groupby, islice
from typing import IO

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.mail.limits import MEGABYTE
from mailfilter.mail.mailboxes import FoundMessage, Unreadable, messages_in_file
from mailfilter.models import ImportStatus, MailImport, UploadChunk

from ..classifier.learning import BATCH, let_corrections_through
from ..core import queue
from ..core.errors import Refused
from ..core.jobs import STALLED_AFTER, ClaimLost
from ..mailbox.deleting import delete_messages
from ..mailbox.storage import require_room
from .importing import begin_import, finish, import_messages, keep_claim, storable
from .removing import remove_import

CHUNK_BYTES = 4 * MEGABYTE
ABANDONED_AFTER = timedelta(minutes=10)
ATTEMPTS = 5
REMOVED_AT_ONCE = 200
MOST_WAITING = 100


def upload(
    owner: User, files: Sequence[tuple[str, IO[bytes]]], *, label: str = "", label_by_folder: bool = False
) -> MailImport:
    """Queue the import of some files, each given with its name. Raises `Refused`."""
    require_room(owner.pk)
    if owner.imports.filter(status=ImportStatus.WAITING).count() >= MOST_WAITING:
        raise Refused(_("%(limit)s uploads are waiting, which is the limit.") % {"limit": MOST_WAITING})
    names = [name for name, _file in files]
    mail_import = begin_import(
        owner, names, label=label, label_by_folder=label_by_folder, status=ImportStatus.UPLOADING
    )
    # No transaction around this: a large upload would keep SQLite's one writer for too long.
    for number, (name, file) in enumerate(files):
        store = partial(mail_import.chunks.create, file_number=number, file_name=storable(name))
        store(content=file.read(CHUNK_BYTES))
        while content := file.read(CHUNK_BYTES):
            store(content=content)
            keep_claim(mail_import)
    finish(mail_import, ImportStatus.WAITING)
    queue.wake_for_job("run_upload", mail_import.pk)
    return mail_import


def request_removal(mail_import: MailImport) -> bool:
    """Remove a finished import with all that it taught. Returns False if that is left to the worker."""
    if max(mail_import.imported, mail_import.labelled) <= REMOVED_AT_ONCE:
        remove_import(mail_import)
        return True
    MailImport.objects.filter(pk=mail_import.pk).update(
        status=ImportStatus.REMOVING, attempts=0, updated_at=timezone.now()
    )
    queue.wake_for_job("run_upload", mail_import.pk)
    return False


def waiting_uploads() -> QuerySet[MailImport]:
    """Those whose import or removal is not begun, and those whose worker has gone quiet."""
    stalled = Q(
        status__in=[ImportStatus.RUNNING, ImportStatus.REMOVING],
        attempts__gt=0,
        updated_at__lt=timezone.now() - STALLED_AFTER,
    )
    return MailImport.objects.filter(
        Q(status=ImportStatus.WAITING) | Q(status=ImportStatus.REMOVING, attempts=0) | stalled
    )


def run_upload(import_id: int) -> None:
    """Import or remove an upload, going on from where an earlier attempt stopped."""
    if (
        waiting_uploads()
        .filter(pk=import_id, status=ImportStatus.REMOVING)
        .update(attempts=1, updated_at=timezone.now())
    ):
        _remove(MailImport.objects.select_related("owner").get(pk=import_id))
        return
    claim = {"status": ImportStatus.RUNNING, "attempts": F("attempts") + 1, "updated_at": timezone.now()}
    if not waiting_uploads().filter(pk=import_id).exclude(status=ImportStatus.REMOVING).update(**claim):
        return
    mail_import = MailImport.objects.select_related("owner").get(pk=import_id)
    with suppress(ClaimLost):
        if mail_import.attempts > ATTEMPTS:
            finish(mail_import, ImportStatus.FAILED)
        else:
            remaining = islice(_uploaded_messages(mail_import), mail_import.seen, None)
            import_messages(mail_import, remaining, lambda _problems: let_corrections_through())
        _drop_chunks(mail_import.chunks.all())


def close_abandoned_imports() -> None:
    """End the imports whose request or command was cut off, which no worker can go on with."""
    begun = MailImport.objects.filter(status__in=[ImportStatus.UPLOADING, ImportStatus.RUNNING], attempts=0)
    now = timezone.now()
    begun.filter(updated_at__lt=now - ABANDONED_AFTER).update(status=ImportStatus.FAILED, updated_at=now)
    _drop_chunks(UploadChunk.objects.filter(mail_import__status__in=[ImportStatus.DONE, ImportStatus.FAILED]))


def _remove(mail_import: MailImport) -> None:
    while ids := list(mail_import.messages.values_list("pk", flat=True)[:BATCH]):
        delete_messages(mail_import.owner, ids, forget=True)
        MailImport.objects.filter(pk=mail_import.pk).update(updated_at=timezone.now())
        let_corrections_through()
    remove_import(mail_import)


def _uploaded_messages(mail_import: MailImport) -> Iterator[FoundMessage | Unreadable]:
    chunks = list(mail_import.chunks.order_by("pk").values_list("file_number", "file_name", "pk"))
    for (_number, name), pieces in groupby(chunks, key=lambda chunk: chunk[:2]):
        # It has no name, so a worker that is killed leaves no mail behind on the disk.
        with tempfile.TemporaryFile(dir=settings.DATA_DIR) as file:
            for chunk in pieces:
                keep_claim(mail_import)
                file.write(UploadChunk.objects.values_list("content", flat=True).get(pk=chunk[2]))
            file.seek(0)
            yield from messages_in_file(file, name, settings.MAIL_LIMITS)


def _drop_chunks(chunks: QuerySet[UploadChunk]) -> None:
    for chunk_id in list(chunks.values_list("pk", flat=True)):
        UploadChunk.objects.filter(pk=chunk_id).delete()
