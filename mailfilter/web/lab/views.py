from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from mailfilter.evaluation import Rate
from mailfilter.evaluation.overfitting import TAUGHT_PERCENT
from mailfilter.models import LabRun, LabStatus
from mailfilter.policy import LABELS_NEEDED
from mailfilter.triage.classifier.lab import MAX_MESSAGES, NEEDED_OF_EACH, LabMail, LabResults, request_run
from mailfilter.triage.operations.health import WorkerState, worker_health

from ..access import UserRequest, private
from .curves import learning_chart, roc_chart, smoothing_charts
from .naming import MODELS, rate_text
from .plane import plane_chart, plane_form


@private
def lab_page(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        request_run(request.user)
        return redirect("lab")
    run = LabRun.objects.filter(owner=request.user).first()
    context: dict[str, Any] = {"section": "model", "run": run, "max_messages": MAX_MESSAGES}
    if run and run.status in (LabStatus.WAITING, LabStatus.RUNNING):
        context |= {"is_busy": True, "is_stalled": worker_health().state == WorkerState.SILENT}
        return render(request, "model/lab.html", context)

    mail = LabMail.of(request.user.pk)
    context |= {"mail": mail, "needed": NEEDED_OF_EACH}
    if run and run.status == LabStatus.DONE and mail.is_enough:
        results = LabResults.of(run)
        context |= _plane(request, results)
        if request.headers.get("HX-Target") == "lab-plane":
            return render(request, "model/lab_plane.html", context)
        context |= _comparison(results) | {"is_outdated": results.fingerprint != mail.fingerprint}
    return render(request, "model/lab.html", context)


def _plane(request: UserRequest, results: LabResults) -> dict[str, Any]:
    form = plane_form(request.GET, results)
    return {"form": form, "plane": plane_chart(results, **form.cleaned_data) if form.is_valid() else None}


def _comparison(results: LabResults) -> dict[str, Any]:
    return {
        "compared": len(results.labels),
        "errors": [_errors(str(label), results.trials[name].summary) for name, (label, _) in MODELS.items()],
        "curves": [roc_chart(results.trials), learning_chart(results.trials)],
        "smoothing_charts": smoothing_charts(results.trials),
        "labels_needed": LABELS_NEEDED,
        "taught_percent": TAUGHT_PERCENT,
    }


def _errors(model: str, summary: dict[str, Any]) -> dict[str, str]:
    rates = {name: rate_text(Rate(**rate)) for name, rate in summary["overall"].items()}
    low, high = summary["one_minus_roca_interval"]
    return rates | {
        "model": model,
        "misranked": f"{summary['one_minus_roca_percent']:.2f}%",
        "low": f"{low:.2f}",
        "high": f"{high:.2f}",
    }
