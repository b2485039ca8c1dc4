"""Which senders to ask a new user about."""

from collections import defaultdict
from collections.abc import Iterable

from mailfilter.bayes import sigmoid

SURE = 5.0
"""In log-odds, either way. A sender whose mail all scores beyond it is not asked about."""


def senders_to_ask(scored: Iterable[tuple[str, float]]) -> list[str]:
    """From each unlabelled message's sender and score. An answer that settles the most doubt comes first."""
    doubt: dict[str, float] = defaultdict(float)
    for sender, log_odds in scored:
        if abs(log_odds) < SURE:
            doubt[sender] += sigmoid(log_odds) * sigmoid(-log_odds)
    return sorted(doubt, key=lambda sender: (-doubt[sender], sender))
