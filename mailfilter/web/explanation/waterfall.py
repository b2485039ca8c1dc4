"""The chart that runs from the prior, through the groups of clues, to the log-odds."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, pairwise

from mailfilter.bayes import Contribution, Explanation
from mailfilter.senders import is_check
from mailfilter.triage.classifier.breakdown.bundling import Bundle, rows_of
from mailfilter.triage.classifier.breakdown.grouping import Clue, Groups

PLACES = 2
_MARGIN_PERCENT = 3


@dataclass(frozen=True, slots=True)
class Bar:
    """`start` and `end` are percentages of the chart's width."""

    figure: Decimal
    start: float
    end: float
    shared: Decimal | float = 0.0
    """The part of the figure that colleagues taught."""
    starter: Decimal | float = 0.0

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
class Row:
    path: str
    """Its place in the chart, as in `wording-9-0`."""
    clue: Clue
    bar: Bar
    is_open: bool
    rows: list["Row"]
    """Their figures add up to its own. A group or a bundle has none until it is opened."""

    @property
    def token(self) -> str:
        """Of a single term that was learned, and so can be traced."""
        token = self.clue.terms[0].token
        return "" if self.clue.parts or is_check(token) else token


@dataclass(frozen=True, slots=True)
class Opened:
    """The rows that the page shows open: all, or those that lead to a path or to one of the tokens."""

    is_all: bool = False
    path: str = ""
    tokens: Collection[str] = ()

    def includes(self, path: str, clue: Clue) -> bool:
        leads_there = f"{self.path}-".startswith(f"{path}-")
        return self.is_all or leads_there or any(token in self.tokens for token in clue.tokens)


@dataclass(frozen=True, slots=True)
class Chart:
    """The figures of the prior and the groups add up to that of the total, exactly."""

    prior: Bar
    groups: list[Row]
    total: Bar
    zero: float
    thresholds: list[Threshold]


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float

    @classmethod
    def spanning(cls, marks: Collection[float]) -> "Scale":
        return cls(min(marks), max(marks))

    def position(self, log_odds: float) -> float:
        part = (log_odds - self.low) / (self.high - self.low or 1.0)
        return round(_MARGIN_PERCENT + (100 - 2 * _MARGIN_PERCENT) * part, 2)

    def bar(self, figure: Decimal, start: float, end: float, terms: Collection[Contribution] = ()) -> Bar:
        parts = math.fsum(one.shared for one in terms), math.fsum(one.starter for one in terms)
        # A part that is the whole term is rounded the same way.
        shared, starter = (figure if part and math.isclose(part, end - start) else part for part in parts)
        return Bar(figure, self.position(start), self.position(end), shared, starter)

    def marked(self, thresholds: dict[str, float]) -> list[Threshold]:
        return [Threshold(label, value, self.position(value)) for label, value in thresholds.items()]


def chart(explanation: Explanation, groups: Groups, thresholds: dict[str, float], opened: Opened) -> Chart:
    """Each group's bar starts where the last one ended. One with no clue is left out."""
    shown = {kind: clue for kind, clue in groups.items() if clue.parts}
    terms = [explanation.prior, *(clue.contribution for clue in shown.values())]
    levels = list(accumulate(terms, initial=0.0))
    scale = Scale.spanning([*levels, *thresholds.values()])
    prior, *figures = round_keeping_sum(terms)
    rows = [
        _row(kind.value, clue, scale.bar(figure, start, end, clue.terms), opened)
        for (kind, clue), figure, (start, end) in zip(
            shown.items(), figures, pairwise(levels[1:]), strict=True
        )
    ]
    total = scale.bar(sum(figures, prior), 0, levels[-1], explanation.contributions)
    return Chart(
        scale.bar(prior, 0, explanation.prior), rows, total, scale.position(0), scale.marked(thresholds)
    )


def _row(path: str, clue: Clue, bar: Bar, opened: Opened, scale: Scale | None = None) -> Row:
    """Within a group, bars start in the middle and share a scale of their own."""
    is_open = opened.includes(path, clue)
    is_fetched_later = not is_open and (scale is None or isinstance(clue, Bundle))
    if is_fetched_later or not clue.parts:
        return Row(path, clue, bar, is_open, [])
    if scale is None:
        longest = max(_sizes_within(clue))
        scale = Scale(-longest, longest)
    parts = rows_of(clue)
    figures = round_keeping_sum([part.contribution for part in parts], bar.figure)
    rows = [
        _row(f"{path}-{index}", part, scale.bar(figure, 0, part.contribution, part.terms), opened, scale)
        for index, (part, figure) in enumerate(zip(parts, figures, strict=True))
    ]
    return Row(path, clue, bar, is_open, rows)


def _sizes_within(clue: Clue) -> Iterator[float]:
    for part in rows_of(clue):
        yield abs(part.contribution)
        yield from _sizes_within(part)


def round_keeping_sum(terms: Sequence[float], total: Decimal | None = None) -> list[Decimal]:
    """Round each term up or down so that they add up to `total`, or else to their rounded sum."""
    scaled = [term * 10**PLACES for term in terms]
    units = [math.floor(term) for term in scaled]
    wanted = round(math.fsum(scaled)) if total is None else int(total.scaleb(PLACES))
    each, extra = divmod(wanted - sum(units), len(units) or 1)
    # The largest remainders go up. Of equal terms the earlier gets the larger size, to keep their order.
    by_remainder = sorted(
        range(len(units)),
        key=lambda index: (units[index] - scaled[index], math.copysign(index, terms[index])),
    )
    for index in by_remainder[:extra]:
        units[index] += 1
    return [Decimal(unit + each).scaleb(-PLACES) for unit in units]
