"""The figures of one evaluation."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mailfilter.policy import HAM, SPAM, UNSURE

from .protocol import Outcome, Task
from .ranking import Ranks

_CERTAIN_LOG_ODDS = math.log(99)


@dataclass(frozen=True, slots=True)
class Rate:
    count: int
    total: int
    percent: float | None
    """None where the total is zero."""

    @classmethod
    def of(cls, cases: Iterable[bool]) -> "Rate":
        held = list(cases)
        return cls(sum(held), len(held), 100 * sum(held) / len(held) if held else None)


@dataclass(frozen=True, slots=True)
class VerdictRates:
    ham_called_spam: Rate
    spam_let_through: Rate
    """Spam called ham. Unsure spam is counted under `unsure`."""
    unsure: Rate

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "VerdictRates":
        return cls(
            Rate.of(one.verdict == SPAM for one in outcomes if one.label == HAM),
            Rate.of(one.verdict == HAM for one in outcomes if one.label == SPAM),
            Rate.of(one.verdict == UNSURE for one in outcomes),
        )


@dataclass(frozen=True, slots=True)
class SpamSummary:
    messages: int
    ham: int
    spam: int
    one_minus_roca_percent: float | None
    """None, like its interval, unless there is both ham and spam."""
    one_minus_roca_interval: tuple[float, float] | None
    overall: VerdictRates
    once_ready: VerdictRates
    wrong_when_certain: Rate
    """Once ready, of the messages given 99% or more for either class."""


@dataclass(frozen=True, slots=True)
class FolderSummary:
    messages: int
    folders: int
    accuracy: Rate
    """A folder's first message cannot be right, and counts."""


def summarise(outcomes: Sequence[Outcome], task: Task) -> SpamSummary | FolderSummary:
    if task is Task.FOLDERS:
        folders = {one.label for one in outcomes}
        return FolderSummary(len(outcomes), len(folders), Rate.of(one.is_right for one in outcomes))
    ranks = Ranks(outcomes)
    ready = [one for one in outcomes if one.is_ready]
    certain = [one for one in ready if abs(one.log_odds) >= _CERTAIN_LOG_ODDS]
    return SpamSummary(
        messages=len(outcomes),
        ham=len(ranks.ham),
        spam=len(ranks.spam),
        one_minus_roca_percent=ranks.misranked_percent() if ranks.has_both_classes else None,
        one_minus_roca_interval=ranks.interval() if ranks.has_both_classes else None,
        overall=VerdictRates.of(outcomes),
        once_ready=VerdictRates.of(ready),
        wrong_when_certain=Rate.of((one.log_odds > 0) != (one.label == SPAM) for one in certain),
    )
