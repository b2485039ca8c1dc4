"""Who a message is really from: checks that stand beside the words in its score. Knows no Django.

`Facts` are read from one message, `Known` sums those of good and sent mail, and `assess` compares the two.
"""

from .assessing import assess
from .facts import Facts
from .findings import Assessment, Check, Finding, is_check
from .known import SENT, Known, keys_for, pairs_of

__all__ = [
    "SENT",
    "Assessment",
    "Check",
    "Facts",
    "Finding",
    "Known",
    "assess",
    "is_check",
    "keys_for",
    "pairs_of",
]
