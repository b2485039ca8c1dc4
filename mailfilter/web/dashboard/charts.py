"""The overview's charts: the words and figures of each, and how it is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from mailfilter import policy
from mailfilter.models import Verdict
from mailfilter.models.oversight import SCORE_RANGE
from mailfilter.triage.operations.statistics import Statistics

from ..plots import theme
from ..plots.svg import Key

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VERDICTS = {Verdict.HAM: theme.HAM, Verdict.UNSURE: theme.UNSURE, Verdict.SPAM: theme.SPAM}
SCORES = range(-SCORE_RANGE, SCORE_RANGE)


@dataclass(frozen=True, slots=True)
class Plan:
    title: str
    note: str
    keys: Sequence[Key]
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    draw: Callable[["Axes"], None]


def mail(statistics: Statistics) -> Plan:
    stacks = {style: statistics.judged(verdict) for verdict, style in VERDICTS.items()}
    return _daily_counts(
        _("Mail a day"), _("By the verdict that it got on arrival."), statistics.days, _verdict_keys(), stacks
    )


def corrections(statistics: Statistics) -> Plan:
    keys = [Key(_("Good mail called spam"), theme.ACCENT), Key(_("Spam let through"), theme.SPAM)]
    stacks = {theme.ACCENT: statistics.good_called_spam, theme.SPAM: statistics.spam_let_through}
    note = _("Mistakes that users reported, on the day they did so.")
    return _daily_counts(_("Corrections a day"), note, statistics.days, keys, stacks)


def unsure(statistics: Statistics) -> Plan:
    shares = statistics.unsure_percentages

    def draw(axes: "Axes") -> None:
        from ..plots.dashboard import draw_daily_share

        draw_daily_share(axes, _short_names(statistics.days), shares)

    return Plan(
        title=_("Unsure share"),
        note=_("Of each day's mail. It should fall as the filter learns."),
        keys=[Key(str(Verdict.UNSURE.label), theme.UNSURE, "points")],
        columns=[_("Day"), _("Unsure share")],
        rows=_daily_rows(statistics.days, ["–" if share is None else f"{share:.1f}%" for share in shares]),
        draw=draw,
    )


def scores(statistics: Statistics) -> Plan:
    stacks = {
        style: [statistics.by_score[score, verdict] for score in SCORES]
        for verdict, style in VERDICTS.items()
    }
    thresholds = statistics.spam_thresholds

    def draw(axes: "Axes") -> None:
        from ..plots.dashboard import draw_scores

        draw_scores(axes, SCORES, stacks, policy.HAM_THRESHOLD, thresholds)

    below = _("Not spam below %(score)s") % {"score": _number(policy.HAM_THRESHOLD)}
    above = _("Spam above %(score)s") % {"score": " / ".join(map(_number, thresholds))}
    return Plan(
        title=_("Scores"),
        note=_("Log-odds on arrival, with today's thresholds. The outer bars hold all scores beyond them."),
        keys=[*_verdict_keys(), Key(below, theme.HAM, "line"), Key(above, theme.SPAM, "line")],
        columns=[_("Score"), *(key.label for key in _verdict_keys())],
        rows=[
            [_score_name(score), *(f"{count:,}" for count in counts)]
            for score, *counts in zip(SCORES, *stacks.values(), strict=True)
        ],
        draw=draw,
    )


PLANS = {"mail": mail, "corrections": corrections, "unsure": unsure, "scores": scores}


def _daily_counts(
    title: str, note: str, days: list[date], keys: list[Key], stacks: dict[theme.Style, list[int]]
) -> Plan:
    def draw(axes: "Axes") -> None:
        from ..plots.dashboard import draw_daily_counts

        draw_daily_counts(axes, _short_names(days), stacks)

    rows = _daily_rows(days, *([f"{count:,}" for count in counts] for counts in stacks.values()))
    return Plan(title, note, keys, [_("Day"), *(key.label for key in keys)], rows, draw)


def _daily_rows(days: list[date], *columns: list[str]) -> Sequence[Sequence[str]]:
    """Today comes first."""
    return list(zip(map(date.isoformat, days), *columns, strict=True))[::-1]


def _short_names(days: list[date]) -> list[str]:
    pattern = _("M j")
    return [date_format(day, pattern) for day in days]


def _verdict_keys() -> list[Key]:
    return [Key(str(verdict.label), style) for verdict, style in VERDICTS.items()]


def _score_name(score: int) -> str:
    if score == SCORES[0]:
        return _("Below %(score)s") % {"score": _number(score + 1)}
    if score == SCORES[-1]:
        return _("%(score)s and above") % {"score": _number(score)}
    return _("%(low)s to %(high)s") % {"low": _number(score), "high": _number(score + 1)}


def _number(number: float) -> str:
    return f"{number:g}".replace("-", "−")
