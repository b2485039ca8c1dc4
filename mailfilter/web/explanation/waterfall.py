"""The chart that runs from the prior, through the strongest tokens and all others, to the log-odds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, pairwise

from mailfilter.bayes import Explanation

from .naming import ShownToken, show_token

STRONGEST = 10
PLACES = 2
_MARGIN_PERCENT = 3


@dataclass(frozen=True, slots=True)
class Bar:
    """`start` and `end` are percentages of the chart's width."""

    figure: Decimal
    start: float
    end: float
    shared: float = 0.0
    """The part of the figure that colleagues taught."""
    is_all_shared: bool = False

    @property
    def shared_figure(self) -> Decimal | float:
        """Where it is the whole term, it is rounded the same way."""
        return self.figure if self.is_all_shared else self.shared

    @property
    def left(self) -> float:
        return min(self.start, self.end)

    @property
    def width(self) -> float:
        return round(abs(self.end - self.start), 2)


@dataclass(frozen=True, slots=True)
class Threshold:
    label: str
    log_odds: float
    position: float


@dataclass(frozen=True, slots=True)
class Waterfall:
    """The figures of the prior, the tokens and the others add up to that of the total, exactly."""

    prior: Bar
    tokens: list[tuple[str, ShownToken, Bar]]
    others: Bar
    other_count: int
    total: Bar
    zero: float
    thresholds: list[Threshold]


def waterfall(explanation: Explanation, thresholds: dict[str, float], limit: int | None) -> Waterfall:
    """With no limit, every token that has a say gets a bar."""
    strongest = [one for one in explanation.contributions[:limit] if one.contribution]
    others = explanation.contributions[len(strongest) :]
    terms = [
        explanation.prior,
        *(one.contribution for one in strongest),
        math.fsum(one.contribution for one in others),
    ]
    levels = list(accumulate(terms, initial=0.0))
    marks = [*levels, *thresholds.values()]
    low, extent = min(marks), max(marks) - min(marks) or 1.0

    def position(log_odds: float) -> float:
        return round(_MARGIN_PERCENT + (100 - 2 * _MARGIN_PERCENT) * (log_odds - low) / extent, 2)

    figures = round_keeping_sum(terms)
    shared = [0.0, *(one.shared for one in strongest), math.fsum(one.shared for one in others)]
    prior, *bars, rest = (
        Bar(figure, position(start), position(end), part, math.isclose(part, term))
        for figure, (start, end), part, term in zip(figures, pairwise(levels), shared, terms, strict=True)
    )
    return Waterfall(
        prior=prior,
        tokens=[(one.token, show_token(one.token), bar) for one, bar in zip(strongest, bars, strict=True)],
        others=rest,
        other_count=len(others),
        total=Bar(sum(figures, Decimal()), position(0), position(levels[-1]), math.fsum(shared)),
        zero=position(0),
        thresholds=[Threshold(label, value, position(value)) for label, value in thresholds.items()],
    )


def round_keeping_sum(terms: Sequence[float]) -> list[Decimal]:
    """Round each term up or down so that they add up to their rounded sum (largest remainders go up)."""
    scaled = [term * 10**PLACES for term in terms]
    units = [math.floor(term) for term in scaled]
    # Of equal terms the earlier gets the larger size, so that the figures still fall in order.
    by_remainder = sorted(
        range(len(units)),
        key=lambda index: (units[index] - scaled[index], math.copysign(index, terms[index])),
    )
    for index in by_remainder[: round(math.fsum(scaled)) - sum(units)]:
        units[index] += 1
    return [Decimal(unit).scaleb(-PLACES) for unit in units]
