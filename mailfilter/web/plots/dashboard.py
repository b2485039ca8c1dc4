"""The dashboard's charts. Each function draws on the axes that `svg.render` gives it."""

import math
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from . import theme

Stacks = Mapping[theme.Style, Sequence[int]]

# Past this many days, gaps between bars and marks on a line would only blur the picture.
_FEW_DAYS = 45
_DAYS_NAMED = 5


def draw_daily_counts(axes: Axes, days: Sequence[str], stacks: Stacks) -> None:
    _stack(axes, range(len(days)), stacks, width=0.76 if len(days) <= _FEW_DAYS else 1)
    _name_days(axes, days)


def draw_daily_share(axes: Axes, days: Sequence[str], percentages: Sequence[float | None]) -> None:
    """A day without a share leaves a gap."""
    heights = [math.nan if share is None else share for share in percentages]
    size = 4 if len(days) <= _FEW_DAYS else 1.5
    axes.plot(heights, color=theme.UNSURE.colour, linewidth=1.2, marker="s", markersize=size, clip_on=False)
    highest = max((share for share in percentages if share), default=0)
    axes.set_ylim(0, min(max(highest * 1.1, 5), 100))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(decimals=0))
    _name_days(axes, days)


def draw_scores(
    axes: Axes, scores: range, stacks: Stacks, ham_threshold: float, spam_thresholds: Sequence[float]
) -> None:
    """The bar of a score reaches from it to the next."""
    _stack(axes, [score + 0.5 for score in scores], stacks, width=0.86)
    axes.axvline(ham_threshold, **theme.HAM.line)
    for threshold in spam_thresholds:
        axes.axvline(threshold, **theme.SPAM.line)
    axes.set_xlim(scores.start - 0.5, max([scores.stop, *spam_thresholds]) + 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 4, 10]))


def _stack(axes: Axes, middles: Sequence[float], stacks: Stacks, width: float) -> None:
    # One collection for each series: `Axes.bar` makes an artist of every bar, which is slow for a year.
    tops = [0] * len(middles)
    for style, counts in stacks.items():
        bars = []
        for index, (middle, count) in enumerate(zip(middles, counts, strict=True)):
            if count:
                left, right, bottom = middle - width / 2, middle + width / 2, tops[index]
                top = tops[index] = bottom + count
                bars.append([(left, bottom), (left, top), (right, top), (right, bottom)])
        axes.add_collection(PolyCollection(bars, **style.area))
    axes.set_ylim(0, max(*tops, 4) * 1.05)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _name_days(axes: Axes, days: Sequence[str]) -> None:
    named = range(len(days) - 1, -1, -math.ceil(len(days) / _DAYS_NAMED))
    axes.set_xticks(named, [days[index] for index in named])
    # The room on the right is for the last name, which in Japanese is wider than the server reckons.
    axes.set_xlim(-0.6, len(days) * 1.07 - 0.5)
