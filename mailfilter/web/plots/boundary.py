"""Labelled points over what a Gaussian model of two measurements makes of the plane, for any classes."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mailfilter.bayes import Gaussian
from mailfilter.bayes.base import Floats
from mailfilter.evaluation.plane import log_probability_grid

from . import theme

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CONTOURS = (0.7, 0.9, 0.99)
_GRID_POINTS = 200
_MARGIN = 0.08


def draw_boundary(
    axes: "Axes", model: Gaussian, points: Floats, labels: Sequence[str], styles: Mapping[str, theme.Style]
) -> None:
    """Tint each class's region, outline it, and draw the contours of its probability within it."""
    across, up = (_span(values) for values in points.T)
    grid = log_probability_grid(model, across, up)
    for column, name in enumerate(model.classes):
        style, own = styles[name], grid[:, :, column]
        lead = own - np.delete(grid, column, axis=2).max(axis=2)
        if lead.max() > 0:
            axes.contourf(across, up, lead, [0, lead.max() + 1], colors=[style.colour], alpha=0.1)
        if lead.min() < 0 < lead.max():
            axes.contour(across, up, lead, [0], colors=[theme.TEXT], linewidths=1.2)
        if levels := [level for level in np.log(CONTOURS) if own.min() < level < own.max()]:
            lines = axes.contour(
                across, up, own, levels, colors=[style.colour], linewidths=0.6, linestyles="solid"
            )
            axes.clabel(lines, fmt=lambda level: f"{np.exp(level):.0%}", fontsize=8)
        members = points[np.array(labels) == name]
        axes.scatter(members[:, 0], members[:, 1], label=name, alpha=0.75, zorder=3, **style.points)
    axes.set(xlim=(across[0], across[-1]), ylim=(up[0], up[-1]))
    axes.grid(False)


def _span(values: Floats) -> Floats:
    margin = _MARGIN * (np.ptp(values) or 1)
    span: Floats = np.linspace(values.min() - margin, values.max() + margin, _GRID_POINTS)
    return span
