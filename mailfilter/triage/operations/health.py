"""Whether the site's parts are doing their work. It changes nothing."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.conf import settings
from django.db.models import Count, Exists, F, Min, OuterRef, Sum
from django.utils import timezone

from mailfilter.models import (
    Door,
    Entrance,
    Feedback,
    Lease,
    LoggedVerdict,
    MailAccount,
    PendingMove,
    Profile,
    SiteEvent,
    TrainingRun,
)
from mailfilter.senders.trust import lacks_results

from ..accounts import digests
from ..classifier.lab import waiting_runs
from ..classifier.rebuilding import REBUILD
from ..core.bulk import REJUDGE_JOB
from ..core.jobs import leases_in_hand
from ..core.queue import is_broker_up
from ..mailbox.releasing import RELEASING
from ..mailbox.storage import NEARLY_FULL
from ..transfer.uploads import waiting_uploads

WORKER_PATIENCE = timedelta(minutes=1)
LEARNING_PATIENCE = timedelta(minutes=5)
JOB_PATIENCE = timedelta(minutes=10)
SYNC_PATIENCE = timedelta(minutes=30)
# Failed training is tried again within a minute, so an error that lasts is always this recent.
ERRORS_MATTER_FOR = timedelta(hours=1)
LITTLE_DISK_BYTES = 500 * 1024**2
RUNS_SHOWN = 8
MESSAGES_BEFORE_WARNING = 5
DOOR_IN_USE_FOR = timedelta(days=7)
_PROBE_BYTES = 256 * 1024


class WorkerState(StrEnum):
    ALIVE = "alive"
    BUSY = "busy"
    """Its sweep is late, but it has just learned something or got on with a long job."""
    SILENT = "silent"


@dataclass(frozen=True, slots=True)
class Worker:
    state: WorkerState
    swept_at: datetime | None


@dataclass(frozen=True, slots=True)
class Sync:
    """An IMAP account, without its server or its user name there."""

    owner_name: str
    is_paused: bool
    synced_at: datetime | None
    failure: str
    is_late: bool
    is_started: bool = True
    """False until its owner has confirmed the roles of its folders."""


@dataclass(frozen=True, slots=True)
class Health:
    worker: Worker
    unlearned: int
    unlearned_since: datetime | None
    has_neglected_jobs: bool
    """A long job has waited long, and no other is in hand."""
    failing_runs: list[TrainingRun]
    """The errors that no later run has followed."""
    syncs: list[Sync]
    stored_bytes: int
    free_bytes: int
    nearly_full: list[str]
    """The names of users near or at their quota."""
    is_broker_up: bool = True
    unchecked: tuple[tuple[str, str], ...] = ()
    """Each door and user's name where mail arrives with no Authentication-Results that can be believed."""
    without_digest: tuple[str, ...] = ()
    """The names of users whose digest was given up."""
    are_moves_late: bool = False

    @property
    def unlearned_age(self) -> timedelta:
        return timezone.now() - self.unlearned_since if self.unlearned_since else timedelta()


def worker_health() -> Worker:
    lately = timezone.now() - WORKER_PATIENCE
    swept = SiteEvent.objects.filter(name=SiteEvent.Name.SWEPT).values_list("happened_at", flat=True).first()
    if swept and swept > lately:
        return Worker(WorkerState.ALIVE, swept)
    # Commands and requests hold some leases too, so only what the worker alone does is a sign of it.
    has_learned = TrainingRun.objects.filter(started_at__gt=lately, is_rebuild=False).exists()
    return Worker(WorkerState.BUSY if has_learned or _has_job_in_hand() else WorkerState.SILENT, swept)


def disk_state() -> str:
    """Of the data folder: ok, low, or full if a small file cannot be written, as under a quota."""
    try:
        with tempfile.TemporaryFile(dir=settings.DATA_DIR) as file:
            file.write(bytes(_PROBE_BYTES))
    except OSError:
        return "full"
    return "low" if shutil.disk_usage(settings.DATA_DIR).free < LITTLE_DISK_BYTES else "ok"


def site_health() -> Health:
    pending = Feedback.objects.filter(learned_at=None).aggregate(count=Count("pk"), since=Min("created_at"))
    full = Profile.objects.filter(user__is_active=True, stored_bytes__gte=F("quota_bytes") * NEARLY_FULL)
    return Health(
        worker=worker_health(),
        unlearned=pending["count"],
        unlearned_since=pending["since"],
        has_neglected_jobs=_has_neglected_jobs(),
        failing_runs=_failing_runs(),
        syncs=[_sync(one) for one in MailAccount.objects.select_related("owner").order_by("owner", "pk")],
        stored_bytes=Profile.objects.aggregate(total=Sum("stored_bytes", default=0))["total"],
        free_bytes=shutil.disk_usage(settings.DATA_DIR).free,
        nearly_full=sorted(full.values_list("user__username", flat=True)),
        is_broker_up=is_broker_up(),
        unchecked=tuple(_unchecked()),
        without_digest=tuple(digests.given_up().values_list("user__username", flat=True)),
        are_moves_late=PendingMove.objects.filter(created_at__lt=timezone.now() - JOB_PATIENCE).exists(),
    )


def recent_runs() -> list[TrainingRun]:
    return list(TrainingRun.objects.select_related("classifier__owner").order_by("-started_at")[:RUNS_SHOWN])


def _unchecked() -> Iterator[tuple[str, str]]:
    """Of the doors by which mail is still being delivered."""
    accounts = {f"{Door.IMAP}:{pk}" for pk in MailAccount.objects.values_list("pk", flat=True)}
    rows = Entrance.objects.filter(owner__is_active=True).values_list(
        "owner", "owner__username", "name", "recent"
    )
    delivered = LoggedVerdict.objects.filter(created_at__gt=timezone.now() - DOOR_IN_USE_FOR)
    for owner_id, username, name, recent in rows:
        if len(servers := recent.split()) < MESSAGES_BEFORE_WARNING or not lacks_results(servers):
            continue
        is_door = name in (Door.LMTP, Door.SPAMD, Door.API)
        if name in accounts or (is_door and delivered.filter(owner=owner_id, door=name).exists()):
            yield name.partition(":")[0], username


def _has_job_in_hand() -> bool:
    return leases_in_hand().exclude(job__in=[REBUILD.name, REJUDGE_JOB]).exists()


def _has_neglected_jobs() -> bool:
    long_ago = timezone.now() - JOB_PATIENCE
    is_waiting = any(
        jobs.filter(updated_at__lt=long_ago).exists() for jobs in (waiting_uploads(), waiting_runs())
    )
    # These wait for another server, and are reported apart.
    old = Lease.objects.filter(created_at__lt=long_ago).exclude(job__in=[digests.DIGEST.name, RELEASING.name])
    return (is_waiting or old.exists()) and not leases_in_hand().exists()


def _failing_runs() -> list[TrainingRun]:
    later = TrainingRun.objects.filter(
        classifier=OuterRef("classifier"), is_rebuild=OuterRef("is_rebuild"), pk__gt=OuterRef("pk")
    )
    failed = TrainingRun.objects.filter(started_at__gt=timezone.now() - ERRORS_MATTER_FOR).exclude(error="")
    return list(failed.exclude(Exists(later)).select_related("classifier__owner"))


def _sync(account: MailAccount) -> Sync:
    is_active = account.owner.is_active
    waited = timezone.now() - (account.last_synced_at or account.created_at)
    return Sync(
        owner_name=account.owner.username,
        is_paused=not is_active,
        synced_at=account.last_synced_at,
        failure=account.failure if is_active else "",
        is_late=is_active and not (account.failure or account.awaits_roles) and waited > SYNC_PATIENCE,
        is_started=not account.awaits_roles,
    )
