"""From samples to the starter's table."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

from mailfilter import policy
from mailfilter.bayes import TokenCounts

from .sources import Sample, Source
from .vocabulary import vocabulary_of

ROUNDS = 4
"""Each starts afresh, on other messages in another order, and their counts are summed."""
EXTRA_WEIGHT = 3
MARGINS = {policy.SPAM: 7.0, policy.HAM: -6.5}
"""A message counts once, and `EXTRA_WEIGHT` times more if it falls short of this. Good mail matters most."""


def table_of(samples: Mapping[Source, Sequence[Sample]]) -> str:
    """The same samples always give the same table."""
    vocabulary, chance = vocabulary_of(samples), random.Random(0)
    total: Counter[tuple[str, str]] = Counter()
    for _ in range(ROUNDS):
        mixed = [
            sample
            for source, some in samples.items()
            for sample in chance.sample(some, min(source.taken, len(some))) * source.times
        ]
        chance.shuffle(mixed)
        total.update({(token, label): count for token, label, count in _counts(mixed, vocabulary).cells()})
    rows = (
        (token, round(total[token, policy.SPAM] / ROUNDS), round(total[token, policy.HAM] / ROUNDS))
        for token in sorted(vocabulary)
    )
    return "".join(f"{token}\t{spam}\t{ham}\n" for token, spam, ham in rows if spam + ham >= 3)


def _counts(samples: Sequence[Sample], vocabulary: set[str]) -> TokenCounts:
    model = policy.spam_model()
    for sample in samples:
        tokens = list(sample.mail.tokens)
        kept = [token for token in tokens if token in vocabulary]
        model.counts.add(kept, sample.label, 1)
        if model.terms(tokens).log_odds / MARGINS[sample.label] < 1:
            model.counts.add(kept, sample.label, EXTRA_WEIGHT)
    return model.counts
