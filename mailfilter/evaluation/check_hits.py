"""How often each check found something, in good mail and in spam."""

from collections import Counter
from collections.abc import Iterable, Mapping

from mailfilter.policy import HAM, SPAM
from mailfilter.senders import Check

from .protocol import Outcome


def check_hits(outcomes: Iterable[Outcome]) -> dict[str, dict[str, int]]:
    hits = Counter((check, one.label) for one in outcomes for check in one.checks)
    return {check.value: {label: hits[check.value, label] for label in (HAM, SPAM)} for check in Check}


def hit_lines(hits: Mapping[str, Mapping[str, int]]) -> list[str]:
    """Nothing if no check found anything."""
    rows = [f"{name:<20}{one[HAM]:>8,}{one[SPAM]:>8,}" for name, one in hits.items() if any(one.values())]
    return ["", f"{'Check':<20}{'Ham':>8}{'Spam':>8}", *rows] if rows else []
