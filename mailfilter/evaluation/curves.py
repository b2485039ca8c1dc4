"""The points of an evaluation's curves, in percent."""

from collections.abc import Sequence

import numpy as np

from mailfilter.bayes.base import Floats
from mailfilter.bayes.counts import Integers

from .protocol import Outcome
from .ranking import Ranks

_MAX_LEARNING_POINTS = 500


def roc_curve(outcomes: Sequence[Outcome]) -> tuple[Floats, Floats]:
    """Ham called spam and spam caught, as one threshold falls. Empty unless there is both ham and spam."""
    ranks = Ranks(outcomes)
    if not ranks.has_both_classes:
        return np.zeros(0), np.zeros(0)
    ham, spam = (
        100 * np.append(0, ranks.tally(one)[::-1].cumsum()) / len(one) for one in (ranks.ham, ranks.spam)
    )
    return ham, spam


def learning_curve(cases: Sequence[bool]) -> tuple[Integers, Floats]:
    """Numbers of messages, and for each the share of the cases so far that held."""
    points = min(len(cases), _MAX_LEARNING_POINTS)
    seen = np.unique(np.geomspace(1, max(len(cases), 1), points).round().astype(np.int64))
    return seen, 100 * np.cumsum(cases)[seen - 1] / seen
