"""Imports from the browser or the API: the request stores the files, and the worker reads them."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import IO

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from mailfilter.mail.limits import MEGABYTE
from mailfilter.mail.mailboxes import FoundMessage, Unreadable
from mailfilter.models import ImportStatus, MailImport, Profile, UploadChunk

from ..core import jobs
from ..core.errors import OverQuota, Refused
from ..mailbox.storage import require_room
from .importing import begin_import, finish, importing, keep_claim
from .removing import REMOVAL
from .survey import choose, storable, surveying
from .takeout_restoring import mail_in_file

CHUNK_BYTES = 4 * MEGABYTE
ABANDONED_AFTER = timedelta(minutes=10)
PREVIEW_KEPT = timedelta(days=7)
MOST_WAITING = 100
SKIPPED_A_RENEWAL = 1000
"""Going on with an upload passes over all that has come in, which may take longer than a lease lasts."""
QUOTA_SLACK = 0.25
"""The share of the quota by which an upload may exceed the room left, as not all of it may be new mail."""
SPARE_BYTES = 64 * MEGABYTE
"""Allowed on top of that, so that under a small quota an upload still brings in what fits."""


def upload(
    owner: User,
    files: Sequence[tuple[str, IO[bytes]]],
    *,
    label: str = "",
    label_by_folder: bool = False,
    keep_folders: bool = False,
    preview: bool = False,
) -> MailImport:
    """Queue the import of files, each with its name. A `preview` waits for `confirm`. Raises `Refused`."""
    require_room(owner.pk, _waiting_bytes(owner))
    if owner.imports.filter(status__in=[ImportStatus.WAITING, ImportStatus.PREVIEW]).count() >= MOST_WAITING:
        raise Refused(_("%(limit)s uploads are waiting, which is the limit.") % {"limit": MOST_WAITING})
    names = [name for name, _file in files]
    mail_import = begin_import(
        owner,
        names,
        label=label,
        label_by_folder=label_by_folder,
        status=ImportStatus.UPLOADING,
        keep_folders=keep_folders,
        preview=preview,
    )
    # No transaction around this: a large upload would keep SQLite's one writer for too long.
    try:
        for number, (name, file) in enumerate(files):
            _store_chunk(mail_import, number, name, file.read(CHUNK_BYTES))
            while content := file.read(CHUNK_BYTES):
                _store_chunk(mail_import, number, name, content)
    except OverQuota:
        _drop_chunks(mail_import.chunks.all())
        mail_import.delete()
        raise
    finish(mail_import, ImportStatus.WAITING)
    jobs.call(UPLOAD, mail_import.pk)
    return mail_import


def confirm(mail_import: MailImport, choices: Mapping[int, str]) -> None:
    """Let a previewed upload go on, with the changes that `choose` takes. Raises `Refused`."""
    choose(mail_import, choices)
    previewed = MailImport.objects.filter(pk=mail_import.pk, status=ImportStatus.PREVIEW)
    if mail_import.status != ImportStatus.PREVIEW or not previewed.update(
        folders=mail_import.folders, status=ImportStatus.WAITING, updated_at=timezone.now()
    ):
        raise Refused(_("This import is not waiting for you."))
    jobs.call(UPLOAD, mail_import.pk)


def _store_chunk(mail_import: MailImport, file_number: int, file_name: str, content: bytes) -> None:
    # Counted first, so that uploads side by side see each other.
    mail_import.uploaded_bytes += len(content)
    keep_claim(mail_import, "uploaded_bytes")
    quota, stored = Profile.objects.values_list("quota_bytes", "stored_bytes").get(pk=mail_import.owner_id)
    if (
        quota is not None
        and stored + _waiting_bytes(mail_import.owner) > quota * (1 + QUOTA_SLACK) + SPARE_BYTES
    ):
        raise OverQuota(
            _("This is more than your storage has room for. Upload less, or ask the admin for more.")
        )
    mail_import.chunks.create(file_number=file_number, file_name=storable(file_name), content=content)


def _waiting_bytes(owner: User) -> int:
    waiting = owner.imports.filter(
        status__in=[ImportStatus.UPLOADING, ImportStatus.WAITING, ImportStatus.PREVIEW, ImportStatus.RUNNING]
    )
    size: int = waiting.aggregate(size=Sum("uploaded_bytes", default=0))["size"]
    return size


def waiting_uploads() -> QuerySet[MailImport]:
    """Those whose import or removal is not begun, and those whose worker has gone quiet."""
    return UPLOAD.waiting() | REMOVAL.waiting()


def job_for(import_id: int) -> jobs.Job:
    return REMOVAL if REMOVAL.subjects().filter(pk=import_id).exists() else UPLOAD


def _unfinished() -> QuerySet[MailImport]:
    # One that runs with no attempt is a command's, whose files no worker has.
    return MailImport.objects.filter(
        Q(status=ImportStatus.WAITING) | Q(status=ImportStatus.RUNNING, attempts__gt=0)
    )


def _importing(import_id: int) -> jobs.Steps:
    _unfinished().filter(pk=import_id).update(status=ImportStatus.RUNNING, attempts=F("attempts") + 1)
    mail_import = MailImport.objects.select_related("owner").get(pk=import_id)
    with ExitStack() as open_files:
        # Joining a large file's chunks takes long, so it is done once, and in steps.
        large: dict[int, IO[bytes]] = {}
        counted = mail_import.chunks.values("file_number").annotate(chunks=Count("pk")).filter(chunks__gt=1)
        for number in list(counted.values_list("file_number", flat=True)):
            large[number] = open_files.enter_context(_temporary_file())
            yield from _joining(mail_import, number, large[number])
        if mail_import.folders is None:
            for _step in surveying(mail_import, _uploaded_messages(mail_import, large, restore=False)):
                keep_claim(mail_import, "total")
                yield
            if mail_import.wants_preview and mail_import.folders:
                mail_import.status = ImportStatus.PREVIEW
            keep_claim(mail_import, "total", "folders", "status")
            if mail_import.status == ImportStatus.PREVIEW:
                return
        remaining = islice(_uploaded_messages(mail_import, large, restore=True), mail_import.seen, None)
        for _problems in importing(mail_import, remaining):
            yield
    _drop_chunks(mail_import.chunks.all())


def _give_up(import_id: int) -> None:
    _unfinished().filter(pk=import_id).update(status=ImportStatus.FAILED, updated_at=timezone.now())


UPLOAD = jobs.Job("run_upload", _unfinished, _importing, give_up=_give_up)


def close_abandoned_imports() -> None:
    """End the imports whose request or command was cut off, which no worker can go on with."""
    begun = MailImport.objects.filter(status__in=[ImportStatus.UPLOADING, ImportStatus.RUNNING], attempts=0)
    now = timezone.now()
    begun.filter(updated_at__lt=now - ABANDONED_AFTER).update(status=ImportStatus.FAILED, updated_at=now)
    unanswered = MailImport.objects.filter(status=ImportStatus.PREVIEW, updated_at__lt=now - PREVIEW_KEPT)
    unanswered.update(status=ImportStatus.FAILED, updated_at=now)
    _drop_chunks(UploadChunk.objects.filter(mail_import__status__in=[ImportStatus.DONE, ImportStatus.FAILED]))


def _temporary_file() -> IO[bytes]:
    """It has no name, so a worker that is killed leaves no mail behind on the disk."""
    return tempfile.TemporaryFile(dir=settings.DATA_DIR)


def _joining(mail_import: MailImport, file_number: int, file: IO[bytes]) -> jobs.Steps:
    chunks = mail_import.chunks.filter(file_number=file_number).order_by("pk")
    for chunk_id in list(chunks.values_list("pk", flat=True)):
        keep_claim(mail_import)
        file.write(chunks.values_list("content", flat=True).get(pk=chunk_id))
        yield


def _uploaded_messages(
    mail_import: MailImport, large: Mapping[int, IO[bytes]], *, restore: bool
) -> Iterator[FoundMessage | Unreadable]:
    keep_alive = partial(jobs.extend, UPLOAD, mail_import.pk)
    names = dict(mail_import.chunks.order_by("pk").values_list("file_number", "file_name"))
    for file_number, name in names.items():
        with nullcontext(large[file_number]) if file_number in large else _temporary_file() as file:
            keep_alive()
            if file_number not in large:
                jobs.finish(_joining(mail_import, file_number, file))
            file.seek(0)
            mail = mail_in_file(mail_import, file, name, restore=restore, keep_alive=keep_alive)
            for number, found in enumerate(mail, 1):
                if number % SKIPPED_A_RENEWAL == 0:
                    keep_alive()
                yield found


def _drop_chunks(chunks: QuerySet[UploadChunk]) -> None:
    for chunk_id in list(chunks.values_list("pk", flat=True)):
        UploadChunk.objects.filter(pk=chunk_id).delete()
