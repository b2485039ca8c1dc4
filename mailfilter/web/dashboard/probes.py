"""What monitoring asks for: `/healthz` and `/metrics`."""

import logging
from collections.abc import Iterator, Mapping

from django.conf import settings
from django.db import Error, connection
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from mailfilter.models import Verdict
from mailfilter.triage.core.queue import is_broker_up
from mailfilter.triage.operations.health import WorkerState, disk_state, site_health, worker_health
from mailfilter.triage.operations.statistics import Statistics

from .overview import USUAL_DAYS
from .problems import problems_of

logger = logging.getLogger(__name__)


@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    """A silent worker or broker is no failure here: mail is still taken, and a restart would mend neither."""
    broker = {"broker": "up" if is_broker_up() else "down"} if settings.REDIS_URL else {}
    try:
        worker = worker_health()
    except Error as error:
        return JsonResponse(
            {"status": "unavailable", "worker": "unknown", "disk": disk_state(), **broker},
            status=_unavailable(error),
        )
    return JsonResponse({"status": "ok", "worker": worker.state, "disk": disk_state(), **broker})


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token.strip(), settings.METRICS_TOKEN):
        return HttpResponse(
            "Send MAILFILTER_METRICS_TOKEN as a bearer token.\n",
            status=401,
            content_type="text/plain",
            headers={"WWW-Authenticate": "Bearer"},
        )
    try:
        return HttpResponse("".join(_gauges()), content_type="text/plain; version=0.0.4; charset=utf-8")
    except Error as error:
        return HttpResponse("The database does not answer.\n", "text/plain", _unavailable(error))


def _unavailable(error: Error) -> int:
    logger.error("The database does not answer: %s", error)
    connection.close_if_unusable_or_obsolete()
    return 503


def _gauges() -> Iterator[str]:
    """None is a counter: Undo, and removing an import or a user, lower them."""
    health, recent = site_health(), Statistics(USUAL_DAYS)
    yield _gauge(
        "recent_messages",
        f"Messages of the last {USUAL_DAYS} days, by their verdict on arrival.",
        {f'{{verdict="{verdict}"}}': sum(recent.judged(verdict)) for verdict in Verdict.values},
    )
    yield _gauge(
        "recent_corrections",
        f"Mistakes that users reported in the last {USUAL_DAYS} days.",
        {
            '{kind="good_called_spam"}': sum(recent.good_called_spam),
            '{kind="spam_let_through"}': sum(recent.spam_let_through),
        },
    )
    yield _gauge("problems", "Problems at the top of the dashboard.", len(problems_of(health)))
    is_up = health.worker.state is not WorkerState.SILENT
    yield _gauge("worker_up", "Whether the worker is alive or busy.", int(is_up))
    yield _gauge("broker_up", "Whether the queue can be reached.", int(health.is_broker_up))
    yield _gauge("unlearned_feedback", "Feedback that waits to be learned.", health.unlearned)
    age = health.unlearned_age.total_seconds()
    yield _gauge("unlearned_feedback_age_seconds", "How long the oldest feedback has waited.", age)
    yield _gauge("training_failures", "Training jobs whose last run failed.", len(health.failing_runs))
    yield _gauge("imap_accounts", "IMAP accounts.", len(health.syncs))
    troubled = sum(bool(sync.failure) or sync.is_late for sync in health.syncs)
    yield _gauge("imap_accounts_behind", "IMAP accounts whose sync fails or is late.", troubled)
    yield _gauge("stored_bytes", "The size of all users' mail.", health.stored_bytes)
    yield _gauge("disk_free_bytes", "Free space on the data folder's disk.", health.free_bytes)


def _gauge(name: str, meaning: str, values: float | Mapping[str, float]) -> str:
    by_labels = values if isinstance(values, Mapping) else {"": values}
    samples = "".join(f"mailfilter_{name}{labels} {value}\n" for labels, value in by_labels.items())
    return f"# HELP mailfilter_{name} {meaning}\n# TYPE mailfilter_{name} gauge\n{samples}"
