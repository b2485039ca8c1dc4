"""What is wrong with the site, and what to do about it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from mailfilter.imap.errors import Cause
from mailfilter.models import Door
from mailfilter.triage.operations.health import LEARNING_PATIENCE, LITTLE_DISK_BYTES, Health, WorkerState

MOST_NAMED = 10


@dataclass(frozen=True, slots=True)
class Problem:
    what: str
    remedy: str
    tone: str = "error"


def problems_of(health: Health) -> list[Problem]:
    """The gravest come first."""
    found = [
        *_of_learning(health),
        *_of_storage(health),
        *_of_syncing(health),
        *_of_checking(health),
        *_of_other_servers(health),
    ]
    return sorted(found, key=lambda problem: problem.tone != "error")


def _of_learning(health: Health) -> Iterator[Problem]:
    if not health.is_broker_up:
        yield Problem(
            _("Redis does not answer, so corrections and uploads are waiting."),
            _("Start Redis, or check REDIS_URL. The work then goes on by itself, and nothing is lost."),
        )
    elif health.worker.state is WorkerState.SILENT:
        yield Problem(
            _("The worker has not been heard from, so corrections and uploads may be waiting."),
            _(
                "A long rebuild can keep it quiet for a while. Otherwise restart “mailfilter serve”, or "
                "“mailfilter worker” and “mailfilter scheduler” if you run them apart. Nothing is lost."
            ),
        )
    elif health.unlearned_age > LEARNING_PATIENCE:
        yield Problem(
            _("Feedback is waiting too long to be learned."),
            _("Look for errors in the worker's log. If it is only busy, start another “mailfilter worker”."),
            "warning",
        )
    elif health.has_neglected_jobs:
        yield Problem(
            _("Uploads or lab runs are waiting, and no worker is taking them."),
            _("Restart “mailfilter serve”, or start a “mailfilter worker” that takes the bulk queue."),
        )
    if runs := health.failing_runs:
        yield Problem(
            _("Training fails for %(users)s: %(errors)s.")
            % {
                "users": _listed(run.classifier.owner.username for run in runs),
                "errors": _listed(run.error for run in runs),
            },
            _("It is tried again by itself. If it goes on failing, read the worker's log."),
        )


def _of_storage(health: Health) -> Iterator[Problem]:
    if health.free_bytes < LITTLE_DISK_BYTES:
        yield Problem(
            _("The disk that holds the data folder is nearly full."),
            _("Make room on it, or new mail cannot be stored."),
        )
    if health.nearly_full:
        yield Problem(
            _("Storage is full, or nearly, for %(users)s.") % {"users": _listed(health.nearly_full)},
            _("Mail past the quota is refused. Raise it under Users, or ask them to delete some mail."),
            "warning",
        )


def _of_other_servers(health: Health) -> Iterator[Problem]:
    if health.without_digest:
        yield Problem(
            _("The digest could not be sent to %(users)s.") % {"users": _listed(health.without_digest)},
            _("Check their addresses and MAILFILTER_SMTP_URL. The worker's log has the error."),
            "warning",
        )
    if health.are_moves_late:
        yield Problem(
            _("Dovecot has not moved mail that users have corrected."),
            _("Check that Dovecot is running, and MAILFILTER_DOVEADM_SOCKET. It is tried again by itself."),
        )


def _of_syncing(health: Health) -> Iterator[Problem]:
    failing = defaultdict(list)
    for sync in health.syncs:
        if sync.failure:
            failing[_sync_remedy(sync.failure)].append(sync.owner_name)
    for remedy, names in failing.items():
        yield Problem(_("IMAP sync fails for %(users)s.") % {"users": _listed(names)}, remedy)
    if late := [sync.owner_name for sync in health.syncs if sync.is_late]:
        yield Problem(
            _("IMAP sync is late for %(users)s.") % {"users": _listed(late)},
            _("A first sync can take long. Otherwise restart “mailfilter serve”, or “mailfilter imap”."),
            "warning",
        )


def _of_checking(health: Health) -> Iterator[Problem]:
    if health.unchecked:
        yield Problem(
            _("Forged senders cannot be detected in mail that comes by %(doors)s for %(users)s.")
            % {
                "doors": _listed(str(Door(door).label) for door, _name in health.unchecked),
                "users": _listed(name for _door, name in health.unchecked),
            },
            _(
                "It has no Authentication-Results that can be believed. Run OpenDKIM and OpenDMARC on the "
                "mail server, and check MAILFILTER_AUTHSERV_IDS if you have set it."
            ),
            "warning",
        )


def _sync_remedy(failure: str) -> str:
    match failure:
        case Cause.PASSWORD:
            return _("The mail server refuses the password. Ask them to enter a new one, or an app password.")
        case Cause.OAUTH:
            return _("Their provider takes no passwords. Set up its sign-in, and ask them to use that.")
        case Cause.SIGNED_OUT | Cause.TOKEN:
            return _("Their provider no longer accepts the sign-in. Ask them to sign in again.")
        case Cause.APP:
            return _(
                "The provider refuses this site’s app. Check its client ID, and that its secret is current."
            )
        case Cause.KEY_CHANGED:
            return _(
                "The site's secret key has changed. Put it back, or ask them to enter the password again."
            )
        case Cause.PRIVATE_ADDRESS:
            return _("The mail server is on a private network. Allow it in MAILFILTER_IMAP_ALLOWED_NETWORKS.")
        case Cause.CERTIFICATE | Cause.TLS:
            return _("No secure connection could be made. Check the port, and MAILFILTER_IMAP_CA_FILE.")
        case Cause.STORAGE:
            return _("Their mail could not be stored. Check their quota and the disk.")
        case _:
            return _(
                "It is tried again by itself. If it goes on failing, check the mail server and its name."
            )


def _listed(names: Iterable[str]) -> str:
    distinct = sorted(set(names))
    return ", ".join(distinct[:MOST_NAMED]) + (", …" if len(distinct) > MOST_NAMED else "")
