"""The shared model, worked out in memory from colleagues' whole counts. The server's must equal it."""

from collections.abc import Sequence

import numpy as np

from mailfilter import policy
from mailfilter.bayes import Adviser, TokenCounts
from mailfilter.bayes.advisers import COLLEAGUES, FEWEST_USERS, scale_of_largest


def colleagues_from(users: Sequence[TokenCounts], own: TokenCounts | None = None) -> Adviser | None:
    """None while they have taught too little. `own` is the judged user's part, if they share."""
    labels = min(sum(user.examples_of(label) for user in users) for label in (policy.SPAM, policy.HAM))
    if len(users) < FEWEST_USERS or labels < policy.LABELS_NEEDED:
        return None
    tokens = list(dict.fromkeys(token for user in users for token in user.vocabulary()))
    tables = [
        user.of(tokens)[:, [user.column(policy.SPAM), user.column(policy.HAM)]] for user in map(_whole, users)
    ]
    tables.sort(key=lambda table: -table.sum())
    holders = np.sum([table.any(axis=1) for table in tables], axis=0)
    pooled = tables[0] * scale_of_largest([int(table.sum()) for table in tables]) + sum(tables[1:])
    is_common = holders + (own.of(tokens).any(axis=1) if own else 0) >= FEWEST_USERS
    is_seen = (holders >= FEWEST_USERS) & (pooled[:, 0] > 0)
    rows = (
        (tokens[at], float(pooled[at, 0]), float(pooled[at, 1])) for at in np.flatnonzero(is_seen).tolist()
    )
    return Adviser.of(COLLEAGUES, labels, list(rows), *pooled[is_common].sum(axis=0).tolist())


def _whole(counts: TokenCounts) -> TokenCounts:
    """With a column for each class, even one that it has not met."""
    counts.column(policy.SPAM)
    counts.column(policy.HAM)
    return counts
