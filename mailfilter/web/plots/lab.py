"""The lab's curves and scales, drawn small enough for a phone."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mailfilter.bayes.base import Floats
from mailfilter.evaluation.overfitting import Fit

from . import theme

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

Line = tuple[theme.Style, Iterable[float], Iterable[float]]
TRAINING, UNSEEN = theme.HAM, theme.ACCENT

_COUNTS = np.array([0, *(digit * 10**power for power in range(9) for digit in (1, 2, 5))])
_MOST_TICKS = 7
_DIGITS_ACROSS = 48
"""So many fit side by side under a plot."""


def draw_roc_lines(axes: "Axes", lines: Iterable[Line]) -> None:
    """Good filters differ only near no ham lost, so that end of the scale is stretched."""
    _draw_lines(axes, lines)
    axes.set_xscale("symlog", linthresh=1, linscale=0.5)
    axes.set_xticks([0, 1, 3, 10, 30, 100], ["0", "1", "3", "10", "30", "100"])
    axes.set(xlim=(0, 100), ylim=(0, 100))


def draw_learning_lines(axes: "Axes", lines: Iterable[Line]) -> None:
    _draw_lines(axes, lines)
    axes.set_ylim(bottom=0)
    axes.locator_params(axis="x", integer=True, nbins=6)


def draw_fits(axes: "Axes", fits: Sequence[Fit], usual: float, top_percent: float) -> None:
    smoothings = [fit.smoothing for fit in fits]
    training = [fit.training_error.percent or 0 for fit in fits]
    unseen = [fit.unseen_error.percent or 0 for fit in fits]
    _draw_lines(axes, [(UNSEEN, smoothings, unseen), (TRAINING, smoothings, training)])
    axes.axvline(usual, color=theme.MUTED, linewidth=0.8, linestyle=":")
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_ylim(0, 1.05 * max(top_percent, 1))


def mark_counts(axis: "Axis") -> None:
    """Show plain counts along an axis of log(1 + count)."""
    low, high = axis.get_view_interval()
    places: Floats = np.log1p(_COUNTS)
    counts = _COUNTS[(low <= places) & (places <= high)]
    if len(counts) < 2:
        counts = np.unique(np.expm1(np.linspace(max(low, 0), high, 5)[:-1]).round().astype(int))
    most = min(_MOST_TICKS, _DIGITS_ACROSS // (len(f"{counts[-1]:,}") + 2))
    counts = counts[:: -(-len(counts) // most)]
    axis.set_ticks(np.log1p(counts), [f"{count:,}" for count in counts])


def mark_shares(axis: "Axis") -> None:
    low, high = axis.get_view_interval()
    shares = [share for share in axis.get_majorticklocs() if max(low, -1e-9) <= share <= min(high, 1 + 1e-9)]
    axis.set_ticks(shares, [f"{100 * abs(share):.3g}%" for share in shares])


def _draw_lines(axes: "Axes", lines: Iterable[Line]) -> None:
    for style, across, up in lines:
        axes.plot(list(across), list(up), clip_on=False, **style.line)
