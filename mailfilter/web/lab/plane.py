"""The user's messages over the Gaussian model's decision boundary, for two measurements that they pick."""

from math import expm1
from typing import TYPE_CHECKING

import numpy as np
from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from mailfilter.evaluation import Rate
from mailfilter.evaluation.overfitting import USUAL_SMOOTHING
from mailfilter.evaluation.plane import fit_plane, most_telling
from mailfilter.mail.measurements import MEASUREMENT_NAMES
from mailfilter.models import Label
from mailfilter.policy import HAM, SPAM
from mailfilter.triage.classifier.lab import LabResults

from ..plots import lab, svg, theme
from ..plots.boundary import draw_boundary
from .naming import MEASUREMENTS, percent, rate_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STYLES = {HAM: theme.HAM, SPAM: theme.SPAM}


class PlaneForm(forms.Form):
    across = forms.ChoiceField(label=gettext_lazy("Horizontal axis"), choices=list(MEASUREMENTS.items()))
    up = forms.ChoiceField(label=gettext_lazy("Vertical axis"), choices=list(MEASUREMENTS.items()))

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["across"] == self.cleaned_data["up"]:
            raise forms.ValidationError(_("Pick two different measurements."))


def plane_form(query: QueryDict, results: LabResults) -> PlaneForm:
    """Until the user picks, it holds the two measurements that differ most between their spam and ham."""
    order = most_telling(np.array(results.measurements), [label == SPAM for label in results.labels])
    across, up = (MEASUREMENT_NAMES[column] for column in order[:2])
    return PlaneForm({"across": query.get("across", across), "up": query.get("up", up)})


def plane_chart(results: LabResults, across: str, up: str) -> svg.Chart:
    names = {"across": str(MEASUREMENTS[across]), "up": str(MEASUREMENTS[up])}
    points = np.array(results.measurements)[:, [MEASUREMENT_NAMES.index(one) for one in (across, up)]]
    model = fit_plane(points, results.labels, list(STYLES), USUAL_SMOOTHING["gaussian"])

    def draw(axes: "Axes") -> None:
        draw_boundary(axes, model, points, results.labels, STYLES)
        axes.set(xlabel=names["across"], ylabel=names["up"])
        for axis, name in ((axes.xaxis, across), (axes.yaxis, up)):
            (lab.mark_shares if _is_share(name) else lab.mark_counts)(axis)

    rows = []
    for label, means in zip(model.classes, model.means.T, strict=True):
        own = points[np.array(results.labels) == label].tolist()
        wrong = Rate.of(model.predict(point) != label for point in own)
        rows.append([Label(label).label, rate_text(wrong), *map(_value_text, (across, up), means)])
    return svg.Chart(
        "plane",
        _("%(across)s and %(up)s") % names,
        _("Your spam and ham as points, over the decision boundary and the probability contours."),
        *svg.embedded(svg.render(draw)),
        columns=[
            _("Label"),
            _("Across the boundary"),
            *(_("%(measurement)s (typical)") % {"measurement": name} for name in names.values()),
        ],
        rows=rows,
        keys=[svg.Key(str(Label(label).label), style, "points") for label, style in STYLES.items()],
        note=_(
            "On the thick line, spam and ham are equally likely. The thin lines are where the model is "
            "70, 90 and 99 percent sure. It would misjudge a point that lies on the other colour."
        ),
    )


def _is_share(measurement: str) -> bool:
    return measurement.endswith("_share")


def _value_text(measurement: str, value: float) -> str:
    return percent(100 * value) if _is_share(measurement) else f"{expm1(value):,.1f}"
