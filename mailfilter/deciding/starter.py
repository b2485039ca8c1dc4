"""The counts that ship with the product, and advise a user from the first message."""

from functools import cache
from pathlib import Path

import numpy as np

from mailfilter import policy
from mailfilter.bayes import Adviser, TokenCounts
from mailfilter.bayes.advisers import STARTER

COUNTS = Path(__file__).with_name("starter.tsv")
"""A line for each token, with its counts in spam and in good mail. `make starter` writes it."""
LABELS = 1000
"""Its experience, in labels of each class."""
_TELLING = 400
_CLEAR_LEAN = 1.0
_ENOUGH_TO_TELL = 60.0
_MOST_OPPOSED = 0.4


@cache
def starter() -> Adviser:
    return read_starter(COUNTS.read_text(encoding="utf-8"))


def read_starter(table: str) -> Adviser:
    cells = (line.split("\t") for line in table.removesuffix("\n").split("\n"))
    rows = [(token, int(spam), int(ham)) for token, spam, ham in cells]
    return Adviser.of(STARTER, LABELS, rows, sum(row[1] for row in rows), sum(row[2] for row in rows))


@cache
def telling_tokens() -> list[str]:
    """Common tokens on which the starter is clear, as many for either class."""
    rows = [line.split("\t") for line in COUNTS.read_text(encoding="utf-8").removesuffix("\n").split("\n")]
    rows.sort(key=lambda row: (-int(row[1]) - int(row[2]), row[0]))
    ratios = starter().ratios
    sides = ([token for token, *_ in rows if ratios[token] * side > _CLEAR_LEAN] for side in (1, -1))
    return [token for side in sides for token in side[:_TELLING]]


def contradicts_starter(counts: TokenCounts) -> bool:
    """Whether these labels look given at random or the wrong way round. It reads only `telling_tokens`."""
    tokens, model = telling_tokens(), policy.spam_model(counts)
    if not policy.is_ready(counts):
        return False
    likelihoods = model.log_likelihoods(tokens)
    own = likelihoods[:, counts.column(policy.SPAM)] - likelihoods[:, counts.column(policy.HAM)]
    products = own * np.sign(starter().ratios_of(tokens))
    weight = np.abs(products).sum()
    return bool(weight >= _ENOUGH_TO_TELL and -products[products < 0].sum() > _MOST_OPPOSED * weight)
