"""A score in SpamAssassin's points, as header fields and the verdict log show it."""

from collections.abc import Iterable

from mailfilter import policy
from mailfilter.senders import Finding
from mailfilter.senders.assessing import PROOF

REQUIRED = 5.0
"""SpamAssassin's usual threshold, which existing set-ups expect."""
REFUSED = 15.0
"""From here deploy/spamass-milter refuses mail. That is final, so it takes more than learned words."""


def points_for(verdict: str, past_threshold: float, is_proven: bool = False) -> float:
    """Clients compare the rounded points themselves, so these must fall on the verdict's side."""
    points = round(REQUIRED + past_threshold, 1) or 0.0
    if verdict != policy.SPAM:
        return min(points, REQUIRED - 0.1)
    return max(points if is_proven else min(points, REFUSED - 0.1), REQUIRED)


def has_proof(findings: Iterable[Finding], has_rule: bool) -> bool:
    """Whether more than learned words called it spam."""
    return has_rule or any(one.weight >= PROOF for one in findings)
