"""The charts that compare the models."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from django.utils.translation import gettext as _

from mailfilter.evaluation import learning_curve, roc_curve
from mailfilter.evaluation.comparison import Trial
from mailfilter.evaluation.overfitting import USUAL_SMOOTHING, is_error

from ..plots import lab, svg
from .naming import MODELS, percent, rate_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Trials = Mapping[str, Trial]

_HAM_LOST_PERCENTS = (0, 0.1, 1, 3, 10, 30)
_LEARNING_ROWS = 10
_FIRST_DRAWN = 10
"""Over fewer messages than this, a share swings too widely to share a scale with the rest."""


def roc_chart(trials: Trials) -> svg.Chart:
    lines = [(style, *roc_curve(trials[name].outcomes)) for name, (_label, style) in MODELS.items()]
    across, up = _("Ham called spam (%)"), _("Spam caught (%)")
    return svg.Chart(
        "roc",
        _("ROC curve"),
        _("The spam that each model catches against the ham that it loses, as its threshold falls."),
        *_picture(partial(lab.draw_roc_lines, lines=lines), across, up),
        columns=[across, *_model_names()],
        rows=[
            [f"≤ {limit}", *(percent(caught[lost <= limit].max()) for _style, lost, caught in lines)]
            for limit in _HAM_LOST_PERCENTS
        ],
        keys=_model_keys(),
        note=_("The nearer a line comes to the top left, the more spam it catches without losing good mail."),
    )


def learning_chart(trials: Trials) -> svg.Chart:
    errors = [[is_error(one.log_odds, one.label) for one in trials[name].outcomes] for name in MODELS]
    lines = [
        (style, seen[seen >= _FIRST_DRAWN], shares[seen >= _FIRST_DRAWN])
        for (_label, style), (seen, shares) in zip(MODELS.values(), map(learning_curve, errors), strict=True)
    ]
    marks = np.unique(np.linspace(_FIRST_DRAWN, len(errors[0]), _LEARNING_ROWS).astype(int)).tolist()
    across = _("Messages so far")
    return svg.Chart(
        "learning",
        _("Learning curve"),
        _("Each model's share of errors as it learns more messages."),
        *_picture(partial(lab.draw_learning_lines, lines=lines), across, _("Errors (%)")),
        columns=[across, *_model_names()],
        rows=[[f"{mark:,}", *(percent(100 * sum(one[:mark]) / mark) for one in errors)] for mark in marks],
        keys=_model_keys(),
        note=_(
            "A line falls as the model learns. If it is still falling at the end, more labels should help."
        ),
    )


def smoothing_charts(trials: Trials) -> list[svg.Chart]:
    """One for each model, all on the same scale."""
    fits = [fit for trial in trials.values() for fit in trial.fits]
    top = max(rate.percent or 0 for fit in fits for rate in (fit.training_error, fit.unseen_error))
    across, training, unseen = _("Smoothing"), _("Training error"), _("Error on unseen mail")
    return [
        svg.Chart(
            f"smoothing-{name}",
            str(label),
            _("Training error and error on unseen mail as the smoothing grows."),
            *_picture(
                partial(lab.draw_fits, fits=trials[name].fits, usual=USUAL_SMOOTHING[name], top_percent=top),
                across,
                _("Errors (%)"),
            ),
            columns=[across, training, unseen],
            rows=[
                [f"{fit.smoothing:g}", rate_text(fit.training_error), rate_text(fit.unseen_error)]
                for fit in trials[name].fits
            ],
            keys=[svg.Key(training, lab.TRAINING, "line"), svg.Key(unseen, lab.UNSEEN, "line")],
            note=_("The dotted line is its usual smoothing, %(value)s.")
            % {"value": f"{USUAL_SMOOTHING[name]:g}"},
        )
        for name, (label, _style) in MODELS.items()
    ]


def _picture(draw: Callable[["Axes"], None], across: str, up: str) -> tuple[str, str]:
    def draw_labelled(axes: "Axes") -> None:
        draw(axes)
        axes.set(xlabel=across, ylabel=up)

    return svg.embedded(svg.render(draw_labelled))


def _model_names() -> Sequence[str]:
    return [str(label) for label, _style in MODELS.values()]


def _model_keys() -> Sequence[svg.Key]:
    return [svg.Key(str(label), style, "line") for label, style in MODELS.values()]
